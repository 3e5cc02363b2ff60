/// @file
/// The search on the CPU. A thread stages a tile's candidates, and serves its queries one after the other.
#pragma once

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Neighbors/search/cpu_candidates.hpp>

namespace lanewise::detail {

/// Leaves a row in the order of the search.
struct KeepOrder {
  template <class Sink>
  void operator()(const Sink& /*sink*/, const typename Sink::Row& /*row*/, std::span<Hit>& /*hits*/) const {}
};

inline CpuCandidates& thread_candidates() {
  thread_local CpuCandidates candidates;
  return candidates;
}

struct CpuTile {
  int size;
  Box box;
};

/// The tile of up to `most` queries from `first` on.
inline CpuTile tile_from(const SearchSpace& space, int first, int most) {
  const Point* const queries = space.queries.points + first;
  const int system = space.queries.system_of(first);
  const Grid& grid = space.grids[system];
  const Vec3f lead = queries[0].local;
  Vec3f low{};
  Vec3f high{};
  int size = 1;
  for (; size < most && space.queries.system_of(first + size) == system && joins_tile(grid, lead, queries[size].local);
       ++size) {
    const Vec3f offset = queries[size].local - lead;
    low = {smaller(low.x, offset.x), smaller(low.y, offset.y), smaller(low.z, offset.z)};
    high = {larger(high.x, offset.x), larger(high.y, offset.y), larger(high.z, offset.z)};
  }
  return {size, Box::between(grid, lead, low, high)};
}

template <class Sink, class Ordering>
class CpuSearch {
 public:
  CpuSearch(const SearchSpace& space, const Sink& sink, const Ordering& ordering)
      : space_{space}, sink_{sink}, ordering_{ordering} {}

  void search(int first, int end) {
    while (first < end) first += search_tile(first, smaller(end - first, CpuCandidates::tile_queries));
  }

 private:
  /// Searches for the queries from `first` on that form a tile, and returns how many those are.
  int search_tile(int first, int most) {
    const Point* const queries = space_.queries.points + first;
    const Grid& grid = space_.grids[space_.queries.system_of(first)];
    const auto [size, box] = tile_from(space_, first, most);
    // Rows lie anywhere in memory, so they are all looked up before the first is needed.
    typename Sink::Row rows[CpuCandidates::tile_queries];
    for (int member = 0; member < size; ++member) rows[member] = sink_.open(first + member);

    ShiftSpread spread{};
    if constexpr (Sink::exact) {
      spread = ShiftSpread::around(rows[0].wrap);
      for (int member = 0; member < size; ++member) spread.meet(ShiftCode::zero - rows[member].wrap);
      sink_.expect(rows[0]);
    }

    candidates_.stage(space_, {&grid, box, first, Sink::wants_sorted_index, Sink::exact}, spread);
    for (int member = 0; member < size; ++member) {
      if constexpr (Sink::exact) {
        if (member + 1 < size) sink_.expect(rows[member + 1]);
      }
      serve(member, Probe::at(grid, queries[member].local - box.centre), rows[member], spread, spread.suspect(grid));
    }
    return size;
  }

  template <class Keeps>
  static void sift(std::span<Hit>& hits, Keeps keeps) {
    std::size_t kept = 0;
    for (std::size_t place = 0; place < hits.size(); ++place) {
      hits[kept] = hits[place];
      kept += keeps(hits[place], place);
    }
    hits = hits.first(kept);
  }

  void serve(int member, const Probe& probe, const typename Sink::Row& row, ShiftSpread spread,
             [[maybe_unused]] bool suspect) {
    bool keep = !sink_.only_counts();
    if constexpr (Sink::exact) keep |= sink_.halves() || sink_.filters() || suspect;
    const CpuCandidates::Tally tally = candidates_.test(member, probe, keep);
    std::span hits(candidates_.found.data(), tally.hits);
    if constexpr (Sink::exact) {
      if (tally.doubtful && !keep) candidates_.test(member, probe, true);
      const bool all_in_doubt = sink_.filters() || suspect;
      if (all_in_doubt || tally.doubtful) {
        sift(hits, [&](Hit hit, std::size_t place) {
          return (!sink_.halves() || sink_.in_half(row, hit)) &&
                 ((!all_in_doubt && candidates_.is_sure(probe, place)) || sink_.accepts(row, hit));
        });
      } else if (sink_.halves()) {
        sift(hits, [&](Hit hit, std::size_t /*place*/) { return sink_.in_half(row, hit); });
      }
    }
    if (!sink_.only_counts()) ordering_(sink_, row, hits);
    const auto piece = sink_.place(row, 0, static_cast<int>(hits.size()), true);
    sink_.write(
        [&](auto visit) {
          visit(row, piece, [found = hits.data()](int place) { return found[place]; }, RowShare<1>{});
        },
        spread);
  }

  const SearchSpace space_;
  const Sink sink_;
  const Ordering ordering_;
  CpuCandidates& candidates_ = thread_candidates();
};

template <class Sink, class Ordering = KeepOrder>
void launch_cpu_search(Stream& stream, const SearchSpace& space, const Sink& sink, const Ordering& ordering = {}) {
  launch_on_host(stream, [=, threads = stream.device().multiprocessors] {
    if (sink.idle()) return;
    constexpr int grain = 256;
    parallel_ranges(threads, space.queries.input.count, grain, [&](std::int64_t begin, std::int64_t end) {
      CpuSearch{space, sink, ordering}.search(static_cast<int>(begin), static_cast<int>(end));
    });
  });
}

}  // namespace lanewise::detail
