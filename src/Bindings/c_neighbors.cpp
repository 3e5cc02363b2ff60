#include <bit>
#include <cstddef>
#include <type_traits>
#include <variant>

#include <lanewise/Bindings/c_support.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

using namespace lanewise;
using namespace lanewise::detail;

struct lanewise_neighbor_list {
  std::variant<NeighborList<double>, NeighborList<float>> list;
};

namespace {

static_assert(sizeof(lanewise_cell) == sizeof(Cell) && alignof(lanewise_cell) == alignof(Cell) &&
                  offsetof(lanewise_cell, vectors) == offsetof(Cell, vectors) &&
                  offsetof(lanewise_cell, periodic) == offsetof(Cell, periodic),
              "kernels read an array of lanewise_cell as one of Cell");
static_assert(ListLayout{LANEWISE_LAYOUT_ROWS} == ListLayout::rows &&
                  ListLayout{LANEWISE_LAYOUT_PAIRS} == ListLayout::pairs &&
                  ListLayout{LANEWISE_LAYOUT_MATRIX} == ListLayout::matrix &&
                  ListLayout{LANEWISE_LAYOUT_COMPACT} == ListLayout::compact,
              "the C layouts have the values of the C++ ones");
static_assert(RowOrder{LANEWISE_ORDER_AS_FOUND} == RowOrder::as_found &&
                  RowOrder{LANEWISE_ORDER_BY_INDEX} == RowOrder::by_index &&
                  RowOrder{LANEWISE_ORDER_BY_DISTANCE} == RowOrder::by_distance,
              "the C orders have the values of the C++ ones");

NeighborOptions options_from(const lanewise_neighbor_options& options) {
  // A forgotten count would give a different list without a word.
  if (options.type_cutoffs != nullptr && options.type_count == 0) {
    throw InvalidInput{"type_cutoffs is given, but type_count is 0"};
  }
  if (options.exclusions != nullptr && options.exclusion_count == 0) {
    throw InvalidInput{"exclusions is given, but exclusion_count is 0"};
  }
  const std::size_t types = checked_count(options.type_count, "type_count");
  const auto cutoffs = checked_array<const double>(options.type_cutoffs, types * types, "type_cutoffs");
  const auto exclusions = checked_array<const std::array<int, 2>>(
      options.exclusions, checked_count(options.exclusion_count, "exclusion_count"), "exclusions");
  return {.cutoff = options.cutoff,
          .skin = options.skin,
          .half = options.half,
          .layout = checked_up_to(options.layout, ListLayout::compact, "layout"),
          .order = checked_up_to(options.order, RowOrder::by_distance, "order"),
          .nearest = options.nearest,
          .shifts = !options.no_shifts,
          .vectors = options.vectors,
          .distances = options.distances,
          .type_cutoffs = {cutoffs.begin(), cutoffs.end()},
          .exclusions = {exclusions.begin(), exclusions.end()}};
}

template <class Real>
AtomSet<Real> atoms_from(const lanewise_atoms& atoms, std::size_t systems, const std::string& name) {
  constexpr bool is_double = std::is_same_v<Real, double>;
  const std::size_t count = checked_count(atoms.count, (name + ".count").c_str());
  const void* const positions = is_double ? static_cast<const void*>(atoms.positions) : atoms.positions_f32;
  const char* const field =
      is_double ? ".positions, which a float64 list reads," : ".positions_f32, which a float32 list reads,";
  return {checked_array<const Vec3<Real>>(positions, count, (name + field).c_str()),
          {atoms.offsets, atoms.offsets != nullptr ? systems + 1 : 0},
          {atoms.types, atoms.types != nullptr ? count : 0}};
}

template <class Real>
NeighborInput<Real> input_from(const lanewise_neighbor_input* given) {
  const lanewise_neighbor_input& input = required(given, "input");
  const std::size_t systems = checked_count(input.systems, "systems");
  NeighborInput<Real> converted{atoms_from<Real>(input.atoms, systems, "atoms")};
  if (input.queries != nullptr) converted.queries = atoms_from<Real>(*input.queries, systems, "queries");
  if (input.cell != nullptr) {
    if (input.device_cells != nullptr || systems > 1)
      throw InvalidInput{"give either cell, or device_cells and systems"};
    converted.cells = std::bit_cast<Cell>(*input.cell);
  } else {
    if (systems == 0 && input.atoms.count > 0)
      throw InvalidInput{"the atoms have no cell: cell is null and systems is 0"};
    converted.cells = checked_array<const Cell>(input.device_cells, systems, "device_cells");
  }
  return converted;
}

template <class Real>
lanewise_neighbor_view c_view(const NeighborView<Real>& view) {
  lanewise_neighbor_view converted{.rows = view.rows,
                                   .stride = view.stride,
                                   .entries = view.entries,
                                   .counts = view.counts,
                                   .offsets = view.offsets,
                                   .centers = view.centers,
                                   .neighbors = view.neighbors,
                                   .shifts = reinterpret_cast<const int*>(view.shifts),
                                   .compact_bits = view.compact.field_bits};
  if constexpr (std::is_same_v<Real, double>) {
    converted.vectors = reinterpret_cast<const double*>(view.vectors);
    converted.distances = view.distances;
  } else {
    converted.vectors_f32 = reinterpret_cast<const float*>(view.vectors);
    converted.distances_f32 = view.distances;
  }
  return converted;
}

/// Stores the view that `work` gets from the list of either precision.
template <class Work>
lanewise_status hand_out(lanewise_neighbor_list* list, lanewise_neighbor_view* view, Work work) {
  return guarded([&] {
    lanewise_neighbor_view& result = cleared(view, "view");
    result = std::visit([&](auto& typed) { return c_view(work(typed)); }, required(list, "list").list);
  });
}

}  // namespace

lanewise_status lanewise_neighbors_create(lanewise_stream* stream, const lanewise_neighbor_options* options,
                                          lanewise_neighbor_list** list) {
  return guarded([&] {
    lanewise_neighbor_list*& made = cleared(list, "list");
    const Stream& queue = required(stream, "stream").stream;
    const NeighborOptions converted = options_from(required(options, "options"));
    made = checked_up_to(options->precision, LANEWISE_FLOAT32, "precision") == LANEWISE_FLOAT64
               ? new lanewise_neighbor_list{NeighborList<double>{queue, converted}}
               : new lanewise_neighbor_list{NeighborList<float>{queue, converted}};
  });
}

lanewise_status lanewise_neighbors_destroy(lanewise_neighbor_list* list) {
  return guarded([&] { delete list; });
}

lanewise_status lanewise_neighbors_update(lanewise_neighbor_list* list, const lanewise_neighbor_input* input,
                                          lanewise_neighbor_view* view) {
  return hand_out(list, view,
                  [&]<class Real>(NeighborList<Real>& typed) { return typed.update(input_from<Real>(input)); });
}

lanewise_status lanewise_neighbors_enqueue(lanewise_neighbor_list* list, const lanewise_neighbor_input* input,
                                           lanewise_neighbor_view* view) {
  return hand_out(list, view,
                  [&]<class Real>(NeighborList<Real>& typed) { return typed.enqueue(input_from<Real>(input)); });
}

lanewise_status lanewise_neighbors_result(lanewise_neighbor_list* list, lanewise_neighbor_view* view) {
  return hand_out(list, view, [](auto& typed) { return typed.result(); });
}

lanewise_status lanewise_neighbors_searches(const lanewise_neighbor_list* list, int64_t* searches) {
  return guarded([&] {
    std::int64_t& count = cleared(searches, "searches");
    count = std::visit([](const auto& typed) { return typed.searches(); }, required(list, "list").list);
  });
}

lanewise_status lanewise_decode_compact(int compact_bits, int word, int* index, int shift[3]) {
  return guarded([&] {
    constexpr int most_bits = 32 / 3;
    const CompactCode code{checked_up_to(compact_bits, most_bits, "compact_bits")};
    required(index, "index") = code.index(word);
    required(reinterpret_cast<Vec3i*>(shift), "shift") = code.shift(word);
  });
}
