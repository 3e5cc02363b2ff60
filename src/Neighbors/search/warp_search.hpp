/// @file
/// The search on a GPU. A warp takes a tile of queries. Its lanes each fetch a candidate and test it against the whole
/// tile, and ballots pack the hits into a row of shared memory for each query. Then a group of lanes serves each row.
///
/// A sink turns hits into a list:
/// - `Row open(sorted query, grid)`; `idle()` if nothing is to be done; `only_counts()`; `wants_sorted_index`;
/// - if `exact`: `filters()`, whether all hits need `accepts(row, hit)` and not just the doubtful ones, and `halves()`,
///   whether they need `in_half(row, hit)`;
/// - `write(row, first place, hits, size, share)` for each piece of a row, and `close(row, count, share)`.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Neighbors/search/row_share.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// Queries in a tile. More would share each fetch more widely, but bring more candidates.
inline constexpr int warp_tile_queries = 4;

/// A row of hits in shared memory. A tile's rows are interleaved.
struct HitRow {
  Hit* first;
  LANEWISE_DEVICE Hit& operator[](int place) const { return first[place * warp_tile_queries]; }
};

/// A tile's rows of hits, as seen by a lane of the group that serves one of them.
template <class Context, class Sink>
struct TileRows {
  static constexpr int group = Context::lanes / warp_tile_queries;

  InStep<Context> warp;
  const Sink& sink;
  typename Sink::Row row;
  bool live;  ///< whether the tile has a query for this row
  HitRow hits;
  int capacity;  ///< of each row
  int size = 0;
  int written = 0;

  /// Drops the hits from `first` on that `keeps` refuses.
  template <class Keeps>
  LANEWISE_DEVICE void sift(int first, Keeps keeps) {
    const int own = lane<group>(warp);
    int kept = first;
    for (int index = first + own; any(warp, index < size); index += group) {
      const Hit hit = index < size ? hits[index] : Hit{};
      const bool stays = index < size && keeps(hit);
      const auto staying = ballot<group>(warp, stays);
      sync_warp(warp);
      if (stays) hits[kept + count_ones(staying & ((1U << own) - 1))] = hit;
      kept += count_ones(staying);
    }
    size = kept;
    sync_warp(warp);
  }

  /// Hands the hits to the sink. The last call pads and closes the row.
  LANEWISE_DEVICE void flush(bool last) {
    const RowShare<group> share{lane<group>(warp)};
    if (live) sink.write(row, written, hits, size, share);
    written += size;
    size = 0;
    sync_warp(warp);
    if (last && live) sink.close(row, written, share);
  }
};

/// Writes rows in the order of the search.
struct AsFound {
  LANEWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int /*lanes*/) { return 0; }

  /// `search(drain)` finds a tile's hits, and calls `drain(first new hit, last)` whenever the rows must make room.
  template <class Rows, class Search>
  LANEWISE_DEVICE void operator()(Rows& rows, std::byte* /*storage*/, Search search) const {
    search([&](int /*first_new*/, bool last) { rows.flush(last); });
  }
};

template <class Sink, class Ordering = AsFound>
struct WarpSearch {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = std::is_same_v<Ordering, AsFound> ? (Sink::exact ? 6 : 7) : 4;
  static constexpr int queries = warp_tile_queries;

  SearchSpace space;
  Sink sink;
  Ordering ordering;
  int capacity;  ///< hits in a row of shared memory: at least twice the lanes

  /// A run, as the lanes that fetch its atoms need it.
  struct alignas(16) Fetch {
    Vec3f shift;
    int offset;  ///< from a candidate's number in the round to its sorted index
  };

  [[nodiscard]] LANEWISE_HOST_DEVICE std::size_t warp_bytes(int lanes) const {
    return lanes * (sizeof(Fetch) + sizeof(int)) + queries * capacity * sizeof(Hit) + Ordering::shared_bytes(lanes);
  }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const auto begin = static_cast<int>(global_thread(context) / Context::lanes) * queries;
    const int end = smaller(begin + queries, space.queries.input.count);
    if (sink.idle()) return;
    LANEWISE_NO_UNROLL
    for (int first = begin; first < end;) first += search_tile(Unhoisted{context}, first, end);
  }

 private:
  template <class Context>
  struct Storage {
    Fetch fetches[Context::lanes];
    int codes[Context::lanes];
  };

  /// Searches for the queries from `first` on that form a tile, and returns how many those are.
  template <class Context>
  LANEWISE_DEVICE int search_tile(const Context& context, int first, int end) const {
    using Rows = TileRows<Context, Sink>;
    const int own_row = lane(context) / Rows::group;
    const int own_query = smaller(first + own_row, end - 1);
    const int system = space.queries.system_of(first);
    const Grid& grid = space.grids[system];
    const auto outsiders = ballot(
        context, first + own_row >= end || space.queries.system_of(own_query) != system ||
                     !joins_tile(grid, space.queries.points[first].local, space.queries.points[own_query].local));
    const int size = outsiders != 0 ? lowest_bit(outsiders) / Rows::group : queries;

    auto* const storage = shared<Storage<Context>>(context, warp_index(context) * warp_bytes(Context::lanes));
    auto* const hits = reinterpret_cast<Hit*>(storage + 1);
    Rows rows{InStep{context},  sink,    sink.open(smaller(own_query, first + size - 1), grid), own_row < size,
              {hits + own_row}, capacity};
    ordering(rows, reinterpret_cast<std::byte*>(hits + queries * capacity),
             [&](auto drain) { find_hits(context, grid, first, size, *storage, rows, drain); });
    return size;
  }

  template <class Context, class Rows, class Drain>
  LANEWISE_DEVICE void find_hits(const Context& context, const Grid& grid, int first, int size,
                                 Storage<Context>& storage, Rows& rows, Drain drain) const {
    using Ballot = typename Context::Ballot;
    constexpr int lanes = Context::lanes;
    const int own = lane(context);
    const Ballot earlier_lanes = (Ballot{1} << own) - 1;
    auto* const hits = reinterpret_cast<Hit*>(&storage + 1);

    // One loop with one exit to the drain, so that its code stands once. A round is a run for each lane.
    const unsigned limit = shared_offset(context, hits + queries * (capacity - lanes));
    ColumnScan scan;
    int next_column = 0;
    int candidates = 0;
    int done = 0;
    int run_start = 0;
    int runs_begun = 0;
    LANEWISE_NO_UNROLL
    for (bool last = false; !last;) {
      // All that follows from the queries is worked out again after a drain, which needs the registers.
      first = unhoisted(first);
      const Vec3f origin = space.queries.points[first].local;
      Vec3f low = origin;
      Vec3f high = origin;
      Probe probes[queries];
      Hit* next[queries];  // the place of each row's next hit, as if it were the first row
      LANEWISE_UNROLL
      for (int q = 0; q < queries; ++q) {
        const Vec3f query = space.queries.points[first + smaller(q, size - 1)].local;
        widen(low, high, query);
        probes[q] = Probe::at(grid, query - origin);
        if (q >= size) probes[q].constant = INFINITY;
        next[q] =
            hits + queries * (std::is_same_v<Ordering, AsFound> ? 0 : shuffle(context, rows.size, q * Rows::group));
      }
      const Stencil stencil{grid, origin, low, high};
      const int first_own = space.same_set ? first : INT_MIN / 2;
      const float doubt = grid.doubt;
      unsigned suspects = 0;
      float closest = INFINITY;  // of any pair to the edge
      if constexpr (Sink::exact)
        suspects = (ShiftCode::zero - space.queries.wraps[first + smaller(own, size - 1)]) ^ ShiftCode::zero;
      bool full = false;
      LANEWISE_NO_UNROLL
      while (!full) {
        if (done >= candidates) {
          if (!any(context, !scan.done())) {
            last = next_column >= stencil.columns();
            if (last) break;
            scan = stencil.column(next_column + own);
            next_column += lanes;
          }
          const Run run = scan.done() ? Run{} : stencil.take_run(scan, space.points.starts);
          const int through = inclusive_scan(context, run.length);
          const int slot = count_ones(ballot(context, run.length > 0) & earlier_lanes);
          sync_warp(context);
          if (run.length > 0) {
            storage.fetches[slot] = {run.shift, run.begin - (through - run.length)};
            storage.codes[slot] = run.code;
          }
          sync_warp(context);
          run_start = run.length > 0 ? through - run.length : -1;
          candidates = shuffle(context, through, lanes - 1);
          done = runs_begun = 0;
        }
        LANEWISE_NO_UNROLL
        for (; done < candidates && !full; done += lanes) {
          const auto start = static_cast<unsigned>(run_start - done);
          const Ballot starts = merge_bits(context, start < lanes ? Ballot{1} << start : 0);
          const int slot = runs_begun + count_ones(starts & (2 * earlier_lanes + 1)) - 1;
          runs_begun += count_ones(starts);
          const Fetch fetch = storage.fetches[slot];
          const int image_code = storage.codes[slot];
          const auto sorted = static_cast<unsigned>(fetch.offset + smaller(done + own, candidates - 1));
          const Point point = space.points.points[sorted];
          Hit hit{Sink::wants_sorted_index ? static_cast<int>(sorted) : point.atom, image_code};
          if constexpr (Sink::exact) {
            hit.code -= space.points.wraps[sorted];
            suspects |= hit.code ^ ShiftCode::zero;
          }
          const Vec3f place = point.local + fetch.shift;
          const float square = done + own < candidates ? dot(place, place) : INFINITY;
          const int itself = unhoisted(image_code == ShiftCode::zero ? static_cast<int>(sorted) - first_own
                                                                     : -1);  // which query it is
          unsigned fullest = 0;
          LANEWISE_UNROLL
          for (int q = 0; q < queries; ++q) {
            const float score = probes[q].score(place, square);
            const bool is_hit = (score < doubt) & (itself != q);
            if constexpr (Sink::exact) closest = std::fmin(closest, std::abs(score));
            const Ballot found = ballot(context, is_hit);
            if (is_hit) next[q][queries * count_ones(found & earlier_lanes) + q] = hit;
            next[q] += queries * count_ones(found);
            fullest = larger(fullest, shared_offset(context, next[q]));
          }
          full = fullest > limit;
        }
      }
      sync_warp(context);
      const int first_new = rows.size;
      LANEWISE_UNROLL
      for (int q = 0; q < queries; ++q)
        rows.size = own / Rows::group == q
                        ? (shared_offset(context, next[q]) - shared_offset(context, hits)) / (queries * sizeof(Hit))
                        : rows.size;
      if constexpr (Sink::exact) {
        if (sink.halves()) rows.sift(first_new, [&](Hit hit) { return sink.in_half(rows.row, hit); });
        if (sink.filters() || any(context, closest <= doubt || is_suspect(grid, suspects ^ ShiftCode::zero))) {
          rows.sift(first_new, [&](Hit hit) { return sink.accepts(rows.row, hit); });
        }
      }
      drain(first_new, last);
    }
  }
};

/// Queues a search in which a row of shared memory holds `hits` hits before it has to make room.
template <Platform P, class Sink, class Ordering = AsFound>
void launch_warp_search(Stream& stream, const SearchSpace& space, const Sink& sink, int hits,
                        const Ordering& ordering = {}) {
  using Kernel = WarpSearch<Sink, Ordering>;
  const Device& device = stream.device();
  const Kernel kernel{space, sink, ordering, larger(hits, device.lanes) + device.lanes};
  const std::size_t warp_bytes = kernel.warp_bytes(device.lanes);
  const int warps = smaller<int>(Kernel::max_threads / device.lanes, device.shared_bytes / warp_bytes);
  launch<P>(stream,
            {divide_up(space.queries.input.count, warps * warp_tile_queries), warps * device.lanes, warps * warp_bytes},
            kernel);
}

}  // namespace lanewise::detail
