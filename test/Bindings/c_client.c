#include "c_client.h"

#include <stdlib.h>

static void* host_memory(int64_t bytes) {
  void* memory = calloc(bytes + 1, 1);
  if (memory == NULL) abort();
  return memory;
}

lanewise_status client_upload(lanewise_stream* stream, const void* host, int64_t bytes, void** device) {
  const lanewise_status status = lanewise_allocate(stream, bytes, device);
  return status != LANEWISE_OK ? status : lanewise_copy(stream, *device, host, bytes);
}

lanewise_status client_upload_atoms(lanewise_stream* stream, const double* positions, int64_t count, int precision,
                                    lanewise_atoms* atoms) {
  void* device = NULL;
  lanewise_status status;
  if (precision == LANEWISE_FLOAT64) {
    status = client_upload(stream, positions, 3 * count * sizeof(double), &device);
    *atoms = (lanewise_atoms){.count = count, .positions = device};
  } else {
    float* rounded = host_memory(3 * count * sizeof(float));
    for (int64_t i = 0; i < 3 * count; ++i) rounded[i] = (float)positions[i];
    status = client_upload(stream, rounded, 3 * count * sizeof(float), &device);
    free(rounded);
    *atoms = (lanewise_atoms){.count = count, .positions_f32 = device};
  }
  return status;
}

lanewise_status client_count_pairs(lanewise_stream* stream, double cutoff, const double* positions, int64_t count,
                                   const lanewise_cell* cell, int64_t* pairs) {
  const lanewise_neighbor_options options = {.cutoff = cutoff};
  lanewise_neighbor_input input = {.cell = cell};
  lanewise_neighbor_list* list = NULL;
  lanewise_neighbor_view view = {0};
  lanewise_status status = client_upload_atoms(stream, positions, count, LANEWISE_FLOAT64, &input.atoms);
  if (status == LANEWISE_OK) status = lanewise_neighbors_create(stream, &options, &list);
  if (status == LANEWISE_OK) status = lanewise_neighbors_update(list, &input, &view);
  *pairs = view.entries;
  lanewise_neighbors_destroy(list);
  return status;
}

/// A host copy of an array, or zeros for one that the list does not hold.
static void* fetch(lanewise_stream* stream, const void* device, int64_t bytes, lanewise_status* status) {
  void* host = host_memory(bytes);
  if (device != NULL && *status == LANEWISE_OK) *status = lanewise_copy(stream, host, device, bytes);
  return host;
}

lanewise_status client_read_list(lanewise_stream* stream, const lanewise_neighbor_view* view,
                                 struct client_entry* entries, int64_t* count) {
  lanewise_status status = LANEWISE_OK;
  const int64_t size = view->entries;
  int* counts = fetch(stream, view->counts, view->rows * sizeof(int), &status);
  int64_t* offsets = fetch(stream, view->offsets, (view->rows + 1) * sizeof(int64_t), &status);
  int* centers = fetch(stream, view->centers, size * sizeof(int), &status);
  int* neighbors = fetch(stream, view->neighbors, size * sizeof(int), &status);
  int* shifts = fetch(stream, view->shifts, 3 * size * sizeof(int), &status);
  double* vectors = fetch(stream, view->vectors, 3 * size * sizeof(double), &status);
  double* distances = fetch(stream, view->distances, size * sizeof(double), &status);
  float* vectors_f32 = fetch(stream, view->vectors_f32, 3 * size * sizeof(float), &status);
  float* distances_f32 = fetch(stream, view->distances_f32, size * sizeof(float), &status);

  *count = 0;
  for (int row = 0; row < view->rows; ++row) {
    const int64_t begin = view->offsets != NULL ? offsets[row] : (int64_t)row * view->stride;
    for (int64_t at = begin; at < begin + counts[row] && status == LANEWISE_OK; ++at) {
      struct client_entry* entry = &entries[(*count)++];
      entry->i = view->centers != NULL ? centers[at] : row;
      entry->j = neighbors[at];
      entry->distance = distances[at] + distances_f32[at];
      for (int axis = 0; axis < 3; ++axis) {
        entry->shift[axis] = shifts[3 * at + axis];
        entry->vector[axis] = vectors[3 * at + axis] + vectors_f32[3 * at + axis];
      }
      if (view->compact_bits > 0) {
        status = lanewise_decode_compact(view->compact_bits, neighbors[at], &entry->j, entry->shift);
      }
    }
  }
  void* copies[] = {counts, offsets, centers, neighbors, shifts, vectors, distances, vectors_f32, distances_f32};
  for (size_t i = 0; i < sizeof copies / sizeof *copies; ++i) free(copies[i]);
  return status;
}
