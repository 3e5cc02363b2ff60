#include <algorithm>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/peek.hpp>
#include <lanewise/Accelerator/scan.hpp>
#include <lanewise/Neighbors/list/list_builder.hpp>

namespace lanewise::detail {
namespace {

/// Testing all pairs is the quicker for any number of tiny systems, and for larger ones while they leave a GPU idle.
int fewest_worth_binning(const Device& device, int atoms, int rows, int systems) {
  constexpr int tiny = 192;
  constexpr int most = 2048;
  const int fewest = std::clamp(device.multiprocessors * (1 << 15) / larger(rows, 1), tiny, most);
  return device.platform != Platform::cpu && atoms < std::int64_t{systems} * fewest ? fewest : 0;
}

/// Whether a thread for each query may beat tiles: on a GPU that they fill, with few neighbours on average. An open
/// axis counts as long.
bool may_be_sparse(const Device& device, const Grid& grid, int rows) {
  const double in_a_cube = grid.atoms * grid.inverse_edges.x * grid.inverse_edges.y * grid.inverse_edges.z;
  return device.platform != Platform::cpu && rows >= 64 * device.multiprocessors && !grid.unbinned && grid.atoms > 0 &&
         in_a_cube < 1;  // of the cutoff, so about four neighbours
}

}  // namespace

ListBuilder::ListBuilder(Stream stream, const NeighborOptions& options, bool is_double, ArrayAllocator allocate)
    : stream_{std::move(stream)},
      rules_{stream_, options},
      status_{upload(stream_, std::span{&seen_, 1})},
      allocate_{std::move(allocate)} {
  job_.sink.rules = rules_.pair_rules();
  job_.sink.status = status_.data();
  job_.sink.out.is_double = is_double;
  size_rows(0, 0);
  zero(stream_, offsets_);
}

template <class Visitor>
void ListBuilder::with_kernels(Visitor visitor) {
  dispatch(stream_.device().platform, [&]<Platform P>() { visitor(ListKernels<P>{}); });
}

void ListBuilder::enqueue(const AtomInput& atoms, const AtomInput* queries, const CellInput& cells) {
  const NeighborOptions& options = rules_.options();
  rules_.check_against(atoms, queries);
  const int rows = (queries != nullptr ? *queries : atoms).count;
  const std::size_t real_bytes = arrays().is_double ? 8 : 4;
  const std::size_t pair_bytes =
      4 + (options.shifts ? 12 : 0) + (options.vectors ? 3 : 0) * real_bytes + (options.distances ? real_bytes : 0);
  GridRequest request =
      grid_request(stream_.device(), options.cutoff + options.skin,
                   options.nearest > 0 || job_.sink.filters() ? 0 : pair_bytes / (options.half ? 2 : 1));
  // Small systems are binned in a block each. Only the device knows their sizes, so it says if the guess was wrong.
  if (cells.each != nullptr && stream_.device().platform != Platform::cpu && !met_crowded_system_ &&
      atoms.count <= std::int64_t{cells.systems} * most_atoms_in_small_system / 4)
    request.most_atoms = most_atoms_in_small_system;
  if (options.order == RowOrder::as_found)
    request.fewest_binned = fewest_worth_binning(stream_.device(), atoms.count, rows, cells.systems);
  std::optional<Grid> only;
  if (cells.each == nullptr && cells.systems == 1) only = plan_grid_or_throw(cells.only, request, atoms.count, rows);

  SearchSpace& space = job_.sink.space;
  const bool reshaped = rows != arrays().rows || atoms.count != space.points.input.count ||
                        cells.systems != job_.cells.systems || space.same_set != (queries == nullptr) ||
                        (atoms.offsets == nullptr) != (space.points.systems == nullptr);
  if (reshaped || renews_) {
    if (options.skin > 0) forget_last_search();
    space = {};  // so that a failure to allocate leaves no shape that matches
    if (renews_) drop_arrays();
    size_rows(rows, atoms.count);
    renews_ = false;
  }
  grids_.grow(stream_, cells.systems);
  if (options.skin > 0) strains_.grow(stream_, cells.systems);
  if (options.skin > 0 && reshaped) zero(stream_, grids_);  // the strain is measured against them before any search
  const bool sites =
      options.skin > 0 || rules_.stores_geometry() || options.order == RowOrder::by_distance || job_.sink.filters();
  const BinsView points =
      points_.prepare(stream_, atoms, cells.systems, {.wraps = true, .sites = sites, .starts = true});
  space = {grids_.data(),
           points,
           queries != nullptr
               ? queries_.prepare(stream_, *queries, cells.systems, {.wraps = true, .sites = sites, .starts = false})
               : points,
           queries == nullptr,
           atoms.count >= request.fewest_binned,
           request.fewest_binned > 0};
  constexpr int shortest_column = 16;
  if (only && may_be_sparse(stream_.device(), *only, rows)) {
    served_.grow(stream_, rows);
    space.served = served_.data();
  } else if (only && space.same_set && only->separate_columns() <= rows / shortest_column) {
    space.spare_warps = only->separate_columns();
  }
  job_.cells = cells;
  job_.grids = grids_.data();
  job_.strains = strains_.data();
  ++updates_;

  if (options.skin == 0 || cells.systems == 0) return search(only, request);
  with_kernels([&](auto kernels) {
    kernels.decide(stream_, job_, options.cutoff, options.skin);
    try {
      stream_.when(&status_.data()->searching, [&] { search(only, request); });
    } catch (const OutOfMemory&) {
      forget_last_search();  // which has been counted as done
      throw;
    }
    if (rules_.stores_geometry() && arrays().capacity > 0) kernels.refresh(stream_, job_);
  });
}

void ListBuilder::search(const std::optional<Grid>& only, const GridRequest& request) {
  ListStatus::AllFaults& faults = status_.data()->faults;
  const Grids grids{grids_.data(), job_.cells.systems, only, &faults.systems,
                    request.most_atoms == most_atoms_in_small_system};
  if (!only) with_kernels([&](auto kernels) { kernels.plan(stream_, job_, request); });
  points_.sort(stream_, grids, &faults.atoms);
  if (!job_.sink.space.same_set) queries_.sort(stream_, grids, &faults.queries);
  if (!rules_.is_matrix()) {
    ListSink<true> counter = job_.sink;
    counter.out = {.counts = counts_.data()};
    find_rows(counter, seen_.longest_row, RowOrder::as_found);
    prefix_sums(stream_, counts_.view().first(arrays().rows), offsets_.view().first(arrays().rows + 1));
    with_kernels([&](auto kernels) { kernels.note_total(stream_, job_); });
  }
  fill();
}

void ListBuilder::fill() {
  const NeighborOptions& options = rules_.options();
  if (!rules_.is_matrix() && arrays().capacity == 0) return;
  // A matrix is a ninth headroom. The nearest are chosen from rows of unknown length, a few times theirs at a time.
  const int longest = options.nearest > 0  ? 2 * smaller(options.nearest, 1 << 20) + 64
                      : rules_.is_matrix() ? arrays().stride - arrays().stride / 9
                                           : seen_.longest_row;
  find_rows(job_.sink, longest, arrays().capacity == 0 ? RowOrder::as_found : options.order);
  // A graph may be replayed at any time or never, so it cannot take over the first clearing of the padding.
  if (!stream_.queue().capturing()) job_.sink.fresh = false;
}

void ListBuilder::find_rows(const ListSink<true>& sink, int longest, RowOrder order) {
  std::optional<SortKey> last_key;
  if (order != RowOrder::as_found) last_key = order == RowOrder::by_index ? index_key : distance_key;
  dispatch(stream_.device().platform, [&]<Platform P>() {
    if (sink.space.served != nullptr) search_sparse<P>(stream_, sink, last_key);
    last_key ? search_sorted<P>(stream_, sink, longest, *last_key) : search_as_found<P>(stream_, sink, longest);
  });
}

void ListBuilder::finish(bool repeat) {
  if (!read_status()) {
    met_crowded_system_ = true;
    if (!repeat)
      throw ListOverflow{
          "a system of the batch outgrew the room for binning it, which has now grown: capture and run again"};
    const SearchSpace space = job_.sink.space;
    --updates_;
    enqueue(space.points.input, space.same_set ? nullptr : &space.queries.input, CellInput{job_.cells});
    read_status();
  }
  const ListArrays& out = arrays();
  const bool overflowed = rules_.is_matrix() ? seen_.longest_row > out.stride : seen_.most_pairs > out.capacity;
  if (overflowed) {
    // Some headroom, so that a system in motion seldom has to grow again.
    const int stride = rules_.is_matrix() ? round_up(seen_.longest_row + seen_.longest_row / 8, 8) : 0;
    const bool reusable = repeat && rules_.options().skin > 0;
    forget_last_search();
    // If the arrays cannot grow, the next input must not be held to this one's size.
    rules_.is_matrix() ? zero(stream_, std::span{&status_.data()->longest_row, 1})
                       : zero(stream_, std::span{&status_.data()->most_pairs, 1});
    size_entries(stride,
                 rules_.is_matrix() ? std::int64_t{out.rows} * stride : seen_.most_pairs + seen_.most_pairs / 16 + 64);
    if (!repeat)
      throw ListOverflow{"the neighbour list outgrew its arrays, which have now grown: capture and run again"};
    fill();
    if (reusable) lanewise::copy(stream_, std::span{&seen_.reusable, 1}, std::span{&status_.data()->reusable, 1});
    read_status();
  }
}

bool ListBuilder::read_status() {
  seen_ = peek(stream_, status_.data());
  const ListStatus::AllFaults& faults = seen_.faults;
  if (!faults.found()) return true;
  zero(stream_, std::span{&status_.data()->faults, 1});
  forget_last_search();
  job_.sink.fresh = true;
  if (faults.systems.found() && faults.systems.kind() == GridFault::crowded) return false;
  if (faults.systems.found()) throw InvalidInput{faults.systems.message("system")};
  if (faults.atoms.found()) throw InvalidInput{faults.atoms.message("atom")};
  if (faults.queries.found()) throw InvalidInput{faults.queries.message("query")};
  throw InvalidInput{"a neighbour of atom " + std::to_string(faults.compact_row.index()) +
                     " has a shift too large to represent in the compact layout, which has " +
                     std::to_string(arrays().compact.field_bits) +
                     " bits for each axis here: wrap the positions, or choose another layout"};
}

void ListBuilder::forget_last_search() { zero(stream_, std::span{&status_.data()->reusable, 1}); }

void ListBuilder::drop_arrays() {
  [](auto&... array) { (array.drop(), ...); }(counts_, offsets_, centers_, neighbors_, shifts_, vectors_, distances_);
  // Results that are kept must not each take the room of the largest so far.
  if (rules_.is_matrix() || arrays().capacity <= 2 * seen_.pairs + 128) return;
  job_.sink.out.capacity = 0;
  zero(stream_, std::span{&status_.data()->most_pairs, 1});
}

void ListBuilder::size_rows(int rows, int atoms) {
  const NeighborOptions& options = rules_.options();
  ListArrays& out = job_.sink.out;
  // The width that suited a few crowded atoms could be ruinous for many.
  const bool starts_anew = rows / 2 > out.rows;
  if (starts_anew) zero(stream_, std::span{&status_.data()->longest_row, 1});
  const int stride = !rules_.is_matrix() ? 0 : (options.nearest > 0 ? options.nearest : (starts_anew ? 0 : out.stride));
  out.rows = 0;
  counts_.grow(stream_, rows);
  if (!rules_.is_matrix()) offsets_.grow(stream_, rows + 1);
  size_entries(stride, rules_.is_matrix() ? std::int64_t{rows} * stride : out.capacity);
  out.rows = rows;
  out.counts = counts_.data();
  out.offsets = offsets_.data();
  if (options.layout == ListLayout::compact)
    out.compact = {smaller((32 - significant_bits(static_cast<unsigned>(atoms))) / 3, 10)};
  if (out.capacity == 0) zero(stream_, counts_);
}

void ListBuilder::size_entries(int stride, std::int64_t capacity) {
  const NeighborOptions& options = rules_.options();
  ListArrays& out = job_.sink.out;
  const auto room = [&](auto& buffer, bool wanted, std::int64_t size) {
    if (wanted) buffer.grow(stream_, size);
    return wanted && size > 0 ? buffer.data() : nullptr;
  };
  const std::int64_t real_bytes = out.is_double ? 8 : 4;
  out = {out.rows, 0,       0,       out.counts, out.offsets, nullptr,
         nullptr,  nullptr, nullptr, nullptr,    out.compact, out.is_double};
  ListArrays grown = out;  // adopted only if every allocation succeeds
  grown.stride = stride;
  grown.capacity = capacity;
  grown.centers = room(centers_, options.layout == ListLayout::pairs, capacity);
  grown.neighbors = room(neighbors_, true, capacity);
  grown.shifts = room(shifts_, options.shifts, capacity);
  grown.vectors = room(vectors_, options.vectors, 3 * real_bytes * capacity);
  grown.distances = room(distances_, options.distances, real_bytes * capacity);
  out = grown;
  job_.sink.fresh = true;
}

}  // namespace lanewise::detail
