/// @file
/// The search on a GPU. A warp takes a tile of queries, with a group of lanes for each. It stages the tile's candidates
/// together; each group then tests them against its query, a share for each lane, and collects the hits in its row.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Neighbors/search/candidate_stream.hpp>

namespace lanewise::detail {

template <class Sink, class Ordering, int Queries>
struct WarpSearch {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = std::is_same_v<Ordering, AsFound> ? (Queries == 4 ? 6 : 5) : 4;
  static constexpr int queries = Queries;

  SearchSpace space;
  Sink sink;
  Ordering ordering;
  int capacity;    ///< hits in a row of shared memory
  int warp_bytes;  ///< of shared memory: the candidates, the rows, and what the ordering needs

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const auto begin = static_cast<int>(global_thread(context) / Context::lanes) * queries;
    const int end = smaller(begin + queries, space.queries.input.count);
    if (sink.idle()) return;
    LANEWISE_NO_UNROLL
    for (int first = begin; first < end;) first += search_tile(Unhoisted{context}, first, end);
  }

 private:
  /// Searches for the queries from `first` on that form a tile, and returns how many those are.
  template <class Context>
  LANEWISE_DEVICE int search_tile(const Context& context, int first, int end) const {
    using Rows = TileRows<Context, Sink, Queries>;
    using Candidates = CandidateStream<Context, Sink, Queries>;
    const int own_row = lane(context) / Rows::group;
    const int own_query = smaller(first + own_row, end - 1);
    const int system = space.queries.system_of(first);
    const Grid& grid = space.grids[system];
    const Vec3f origin = space.queries.points[first].local;
    const Vec3f own_place = space.queries.points[own_query].local;
    const bool joins = joins_tile(grid, origin, own_place);
    const auto outsiders =
        ballot(context, !joins || first + own_row >= end || space.queries.system_of(own_query) != system);
    const int size = outsiders != 0 ? lowest_bit(outsiders) / Rows::group : queries;
    const bool live = own_row < size;
    const Vec3f query = live ? own_place - origin : Vec3f{};

    auto& storage = *shared<typename Candidates::Storage>(context, warp_index(context) * warp_bytes);
    auto* const hits = reinterpret_cast<Hit*>(&storage + 1);
    Rows rows{InStep{context}, sink, sink.open(live ? own_query : first, grid), live, {hits + own_row}, capacity};
    ordering(rows, reinterpret_cast<std::byte*>(hits + queries * capacity), [&](auto drain) {
      Candidates candidates{context, space, grid, first, origin, query};
      find_hits(grid, query, candidates, storage, rows, drain);
    });
    return size;
  }

  /// It has one exit to the drain, so that the drain's code stands once.
  template <class Candidates, class Storage, class Rows, class Drain>
  LANEWISE_DEVICE void find_hits(const Grid& grid, Vec3f query, Candidates& candidates, Storage& storage, Rows& rows,
                                 Drain drain) const {
    const auto& warp = rows.warp;
    int first_new = rows.size;
    bool doubtful = false;
    LANEWISE_NO_UNROLL
    do {
      const int staged = candidates.stage(storage);
      const int share = static_cast<int>(divide_up<unsigned>(staged, Rows::group)) | 1;
      if (staged + lane(warp) < share * Rows::group) storage.candidates[staged + lane(warp)] = {{}, INFINITY};
      sync_warp(warp);

      const int first_own = lane<Rows::group>(warp) * share;
      const Probe probe = Probe::at(query);
      unsigned found = 0;
      int closest = 0;  // as an integer, the least is the negative score nearest to zero
      for (int i = share - 1; i >= 0; --i) {
        const Candidate candidate = storage.candidates[first_own + i];
        const auto score = reinterpret<int>(probe.score(candidate.place, candidate.square));
        found = found << 1 | static_cast<unsigned>(score) >> 31;
        closest = smaller(closest, score);
      }
      const auto itself = static_cast<unsigned>(storage.selves[lane(warp) / Rows::group] - first_own);
      found = rows.live ? found & ~(itself < 32 ? 1U << itself : 0) : 0;
      bool sifts = false;
      if constexpr (Sink::exact) {
        const bool close_call = closest < 0 && reinterpret<float>(closest) >= -grid.doubt;
        const int shifted_bits = candidates.shifted_bits() | ((ShiftCode::zero - rows.row.wrap) ^ ShiftCode::zero);
        doubtful |= sink.filters() || any(warp, close_call || is_suspect(grid, shifted_bits));
        if (doubtful) rows.any_far = any(warp, (shifted_bits & ShiftCode::far) != 0) || rows.any_far;
        sifts = doubtful || sink.halves();
      }

      LANEWISE_NO_UNROLL
      for (bool more = true; more;) {
        more = rows.collect(found, storage.hits + first_own, sink.only_counts() && !sifts);
        if (!more && !candidates.exhausted()) break;
        if constexpr (Sink::exact) {
          if (sink.halves()) rows.sift(first_new, [&](Hit hit) { return sink.in_half(rows.row, hit); });
          if (doubtful) rows.sift(first_new, [&](Hit hit) { return sink.accepts(rows.row, hit); });
        }
        drain(first_new, !more);
        first_new = rows.size;
      }
    } while (!candidates.exhausted());
  }
};

/// The shared memory that a warp's candidates take on a device with these lanes.
template <int Queries, int Lanes = constants::AmdCdnaWarp::size>
constexpr int candidate_bytes(int lanes) {
  if constexpr (Lanes > constants::IntelNarrowWarp::size) {
    if (lanes < Lanes) return candidate_bytes<Queries, Lanes / 2>(lanes);
  }
  return sizeof(CandidateStorage<Lanes, Queries>);
}

/// Queues a search in which a row of shared memory holds `hits` hits before it has to make room.
template <Platform P, int Queries, class Sink, class Ordering = AsFound>
void launch_warp_search(Stream& stream, const SearchSpace& space, const Sink& sink, int hits,
                        const Ordering& ordering = {}) {
  using Kernel = WarpSearch<Sink, Ordering, Queries>;
  const Device& device = stream.device();
  const int capacity = round_up(larger(hits, 16), 8);  // so that rows leave in whole sectors
  const auto warp_bytes = static_cast<int>(candidate_bytes<Queries>(device.lanes) + Queries * capacity * sizeof(Hit) +
                                           Ordering::shared_bytes(device.lanes));
  const int warps = smaller<int>(Kernel::max_threads / device.lanes, device.shared_bytes / warp_bytes);
  launch<P>(stream,
            {divide_up(space.queries.input.count, warps * Queries), warps * device.lanes,
             static_cast<std::size_t>(warps * warp_bytes)},
            Kernel{space, sink, ordering, capacity, warp_bytes});
}

}  // namespace lanewise::detail
