// Prints the radius and the size of the first shells of neighbours in a face-centred cubic crystal.
#include <stdio.h>
#include <stdlib.h>

#include <lanewise/Bindings/lanewise.h>

int main(void) {
  // One atom in the primitive cell: all its neighbours are its own images.
  const double position[3] = {0, 0, 0};
  const lanewise_cell cell = {{{0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}}, {true, true, true}};
  const lanewise_neighbor_options options = {.cutoff = 1.5, .order = LANEWISE_ORDER_BY_DISTANCE, .distances = true};

  lanewise_stream* stream = NULL;
  lanewise_neighbor_list* list = NULL;
  void* on_device = NULL;
  lanewise_neighbor_view view = {0};
  bool failed = lanewise_stream_create(LANEWISE_PLATFORM_AUTO, 0, &stream) ||
                lanewise_allocate(stream, sizeof position, &on_device) ||
                lanewise_copy(stream, on_device, position, sizeof position) ||
                lanewise_neighbors_create(stream, &options, &list);
  const lanewise_neighbor_input input = {.atoms = {.count = 1, .positions = on_device}, .cell = &cell};
  failed = failed || lanewise_neighbors_update(list, &input, &view);

  double* distances = malloc(view.entries * sizeof(double));
  failed = failed || lanewise_copy(stream, distances, view.distances, view.entries * sizeof(double));
  for (int64_t first = 0, end = 0; !failed && first < view.entries; first = end) {
    while (end < view.entries && distances[end] < distances[first] + 1e-9) ++end;
    printf("%.3f %d\n", distances[first], (int)(end - first));
  }

  if (failed) fprintf(stderr, "%s\n", lanewise_last_error());
  free(distances);
  lanewise_neighbors_destroy(list);
  lanewise_stream_destroy(stream);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
