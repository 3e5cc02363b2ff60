/// @file
/// The search on a GPU. A warp takes a tile of queries, with a group of lanes for each. It stages the tile's candidates
/// together; each group then tests them against its query, a bit for each, and collects the hits in its row.
#pragma once

#include <lanewise/Neighbors/search/candidate_stream.hpp>
#include <lanewise/Neighbors/search/tile_rows.hpp>

namespace lanewise::detail {

template <class Sink, class Ordering, int MostQueries>
struct WarpSearch {
  static_assert(MostQueries >= 4 && MostQueries <= 16, "a lane tests 8 to 32 candidates in a step");
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = Ordering::min_blocks;
  using Entry = typename Ordering::Entry;

  /// A warp's shared memory. What the ordering needs follows it, and then the rows' entries.
  template <int Lanes>
  struct Storage {
    static constexpr int queries = smaller(MostQueries, Lanes);
    using Candidates = CandidateStorage<Lanes, queries, std::is_same_v<Entry, Slot> ? 8 : 4>;

    Candidates candidates;
    RowTable<Sink, queries> table;
  };

  SearchSpace space;
  Sink sink;
  Ordering ordering;
  int capacity;  ///< entries in a row of shared memory
  int warp_bytes;

  /// A warp's queries are consecutive, and form as many tiles as it takes.
  template <class Context>
  LANEWISE_DEVICE void operator()(Context whole) const {
    constexpr int queries = Storage<Context::lanes>::queries;
    constexpr int group = Context::lanes / queries;
    auto& storage = *shared<Storage<Context::lanes>>(whole, warp_index(whole) * warp_bytes);
    if (sink.idle()) return;
    const QueryRange range = queries_of_warp(space, static_cast<int>(global_thread(whole) / Context::lanes), queries);
    const int first = range.first;
    if (first >= range.end) return;
    const int own = first + lane(whole) / group;
    const int query = smaller(own, range.end - 1);
    const bool exists = own == query && !space.is_served(query);
    if (space.some_served() && !any(whole, exists)) return;
    const typename Sink::Row opened = sink.open(query);
    if (lane<group>(whole) == 0) storage.table.rows[lane(whole) / group] = opened;
    for_each_tile(whole, space, storage.candidates.frame, query, exists, [&](int leader, bool live, Vec3f place) {
      const Unhoisted context{whole};
      auto* const spare = reinterpret_cast<std::byte*>(&storage + 1);
      TileRows<Unhoisted<Context>, Sink, queries, Entry> rows{
          InStep{context},
          sink,
          storage.table,
          storage.candidates.hits,
          reinterpret_cast<Entry*>(spare + Ordering::shared_bytes(Context::lanes)),
          capacity,
          live,
          {}};
      if constexpr (Sink::exact) {
        rows.spread = ShiftSpread::around(storage.table.rows[leader / group].wrap);
        if (live) rows.spread.meet(ShiftCode::zero - rows.row().wrap);
      }
      const Probe probe = Probe::at(storage.candidates.frame.grid, place);
      ordering(rows, spare, [&](auto sift, auto drain) {
        CandidateStream candidates{context, space, storage.candidates, first,
                                   HitForm<Sink::wants_sorted_index, Sink::exact>{}};
        find_hits(probe, candidates, storage.candidates, rows, sift, drain);
      });
    });
  }

 private:
  /// Each fetch is under way while the step before it is tested. There is one call of `drain`, so its code stands once.
  template <class Stream, class Candidates, class Rows, class Sift, class Drain>
  LANEWISE_DEVICE void find_hits(const Probe& probe, Stream& stream, Candidates& candidates, Rows& rows, Sift sift,
                                 Drain drain) const {
    constexpr int step = Candidates::step;
    int oldest = 0;  // the first candidate whose slot the rows may hold
    LANEWISE_NO_UNROLL
    for (int tested = 0;;) {
      typename Stream::Batch batch;
      const bool fetched = stream.fetch(batch);
      const int pending = stream.staged() - tested;
      const bool last = !fetched && pending <= step;
      const bool tests = pending >= step || !fetched;
      Tested<Rows::group> found{};
      if (tests) {
        found = test_step(probe, candidates, rows, tested, smaller(pending, step));
        tested += step;
        sync_warp(rows.warp);
      }
      // Staging comes before all that is rare, so that the batch holds its registers only during the tests.
      if (fetched) stream.stage(batch, rows.spread);
      if (tests) {
        settle_doubts(candidates.frame.grid, rows, found);
        sift(found.hits);
      }
      const bool crowded = Rows::holds_slots && stream.staged() + step - oldest > Candidates::slots;
      LANEWISE_NO_UNROLL
      for (bool full = tests || crowded; full;) {
        full = rows.collect(found.hits);
        if (!full && !last && !crowded) break;
        drain(last && !full);
        oldest = full ? tested - step : tested;
      }
      if (last) return;
    }
  }

  template <int Group>
  struct Tested {
    FoundHits<Group> hits;
    unsigned sure;  ///< the hits that no rounding could have spoilt
  };

  template <class Rows, int Group>
  LANEWISE_DEVICE void settle_doubts([[maybe_unused]] const GridShape& grid, const Rows& rows,
                                     Tested<Group>& found) const {
    if constexpr (Sink::exact) {
      const bool all_in_doubt = sink.filters() || any(rows.warp, rows.spread.suspect(grid));
      if (sink.halves()) found.hits.sift(~0U, [&](Hit hit) { return sink.in_half(rows.row(), hit); });
      found.hits.sift(all_in_doubt ? ~0U : ~found.sure, [&](Hit hit) { return sink.accepts(rows.row(), hit); });
    }
  }

  /// This lane's hits among the `count` candidates from number `first` on.
  template <class Candidates, class Rows>
  LANEWISE_DEVICE auto test_step(const Probe& probe, Candidates& storage, const Rows& rows, int first,
                                 int count) const {
    constexpr int group = Rows::group;
    constexpr int together = 8;
    const unsigned slot = static_cast<unsigned>(first) % Candidates::ring;
    const int member = lane<group>(rows.warp);
    const auto tests = static_cast<int>(divide_up<unsigned>(count, together * group)) * together;
    LANEWISE_NO_UNROLL
    for (int spare = count + lane(rows.warp); spare < tests * group; spare += group * Rows::queries)
      storage.candidates[slot + spare] = {{}, INFINITY};
    sync_warp(rows.warp);

    // The two leading bits of each score go to one word for the even tests, and another for the odd ones.
    unsigned leading[2] = {};
    const Candidate* const own = storage.candidates + slot + member;
    LANEWISE_NO_UNROLL
    for (const Candidate* end = own + tests * group; end != own; end -= together * group) {
      LANEWISE_UNROLL
      for (int i = 1; i <= together; ++i) {
        const Candidate candidate = end[-i * group];
        leading[i % 2] =
            leading[i % 2] << 2 | reinterpret<unsigned>(probe.score(candidate.place, candidate.square)) >> 30;
      }
    }
    constexpr unsigned even = 0x55555555;
    const unsigned found = (leading[0] >> 1 & even) | (leading[1] & ~even);
    const auto itself = static_cast<unsigned>(storage.selves[rows.own_row()] - first - member);
    const unsigned own_bit = itself < Candidates::step && itself % group == 0 ? 1U << itself / group : 0;
    const unsigned first_slot = static_cast<unsigned>(first) % Candidates::slots + member;
    return Tested<group>{{storage.hits, first_slot, rows.live ? found & ~own_bit : 0},
                         (leading[0] & even) | (leading[1] << 1 & ~even)};
  }
};

/// Queues a search in which a row of shared memory holds `hits` hits before it has to make room.
template <Platform P, int MostQueries, class Sink, class Ordering = AsFound>
void launch_warp_search(Stream& stream, const SearchSpace& space, const Sink& sink, int hits,
                        const Ordering& ordering = {}) {
  using Kernel = WarpSearch<Sink, Ordering, MostQueries>;
  const Device& device = stream.device();
  const int queries = smaller(MostQueries, device.lanes);
  const int capacity = sink.only_counts() ? 0 : round_up(larger(hits, 16), 8);
  const auto fixed_bytes =
      visit_lanes(device.lanes, [&]<int Lanes>() { return sizeof(typename Kernel::template Storage<Lanes>); });
  const auto warp_bytes = static_cast<int>(fixed_bytes + Ordering::shared_bytes(device.lanes) +
                                           queries * row_pitch(capacity) * sizeof(typename Kernel::Entry));
  const int warps = space.spare_warps + divide_up(space.queries.input.count, queries);
  // A launch of a few waves ends sooner in smaller blocks.
  const int threads = Kernel::max_threads / (!space.some_unbinned && warps < 64 * device.multiprocessors ? 2 : 1);
  launch<P>(stream, shape_for_warps(device, warps, warp_bytes, threads),
            Kernel{space, sink, ordering, capacity, warp_bytes});
}

/// Wide tiles share their candidates among more queries. Narrow ones give a small system more warps.
inline bool suits_wide_tiles(const Device& device, int queries) { return queries >= device.multiprocessors * 128; }

}  // namespace lanewise::detail
