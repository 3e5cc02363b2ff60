/// @file
/// The search on the CPU, for the sinks of warp_search.hpp. A thread copies a tile's candidates into plain arrays, and
/// tests each query against them with vector instructions.
#pragma once

#include <vector>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// Leaves a row in the order of the search.
struct KeepOrder {
  template <class Sink>
  void operator()(const Sink& /*sink*/, const typename Sink::Row& /*row*/, std::span<Hit>& /*hits*/) const {}
};

template <class Sink, class Ordering>
class CpuSearch {
 public:
  CpuSearch(const SearchSpace& space, const Sink& sink, const Ordering& ordering)
      : space_{space}, sink_{sink}, ordering_{ordering} {}

  void search(int first, int end) {
    while (first < end) {
      const int system = space_.queries.system_of(first);
      const Grid& grid = space_.grids[system];
      const Vec3f origin = space_.queries.points[first].local;
      Vec3f low = origin;
      Vec3f high = origin;
      int stop = first + 1;
      for (; stop < smaller(end, first + tile_queries) && space_.queries.system_of(stop) == system; ++stop) {
        const Vec3f query = space_.queries.points[stop].local;
        if (!joins_tile(grid, origin, query)) break;
        widen(low, high, query);
      }
      fetch_candidates(grid, Stencil{grid, origin, low, high});
      for (; first < stop; ++first) serve(grid, first, origin);
    }
  }

 private:
  static constexpr int tile_queries = 16;
  static constexpr int word_bits = 32;

  /// Kept from search to search, so that a steady state does not allocate.
  struct Candidates {
    std::vector<float> x, y, z, squares;
    std::vector<int> selves;  ///< the query that a candidate is, or -1
    std::vector<Hit> hits, found;

    void reserve(std::size_t count) {
      if (count <= x.size()) return;
      for (auto* array : {&x, &y, &z, &squares}) array->resize(2 * count);
      selves.resize(2 * count);
      hits.resize(2 * count);
      found.resize(2 * count);
    }
  };

  static Candidates& thread_candidates() {
    thread_local Candidates candidates;
    return candidates;
  }

  void fetch_candidates(const Grid& grid, const Stencil& stencil) {
    count_ = 0;
    int suspects = 0;
    for (int column = 0; column < stencil.columns(); ++column) {
      for (ColumnScan scan = stencil.column(column); !scan.done();) {
        const Run run = stencil.take_run(scan, space_.points.starts);
        all_.reserve(count_ + run.length + word_bits);
        for (int sorted = run.begin; sorted < run.begin + run.length; ++sorted, ++count_) {
          const Point point = space_.points.points[sorted];
          const Vec3f place = point.local + run.shift;
          all_.x[count_] = place.x;
          all_.y[count_] = place.y;
          all_.z[count_] = place.z;
          all_.squares[count_] = dot(place, place);
          all_.selves[count_] = space_.same_set && run.code == ShiftCode::zero ? sorted : -1;
          all_.hits[count_] = {sorted, run.code - (Sink::exact ? space_.points.wraps[sorted] : 0)};
          suspects |= static_cast<int>(is_suspect(grid, all_.hits[count_].code));
        }
      }
    }
    for (; count_ % word_bits != 0; ++count_) all_.squares[count_] = INFINITY;
    suspect_ = suspects != 0;
  }

  void serve(const Grid& grid, int query, Vec3f origin) {
    const Point point = space_.queries.points[query];
    const Probe probe = Probe::at(grid, point.local - origin);
    const typename Sink::Row row = sink_.open(query, grid);
    bool all_doubtful = false;
    if constexpr (Sink::exact) {
      all_doubtful = sink_.filters() || suspect_ || is_suspect(grid, ShiftCode::zero - space_.queries.wraps[query]);
    }
    Hit* found = all_.found.data();
    for (std::size_t first = 0; first < count_; first += word_bits) {
      const float* const x = &all_.x[first];
      const float* const y = &all_.y[first];
      const float* const z = &all_.z[first];
      const float* const squares = &all_.squares[first];
      const int* const selves = &all_.selves[first];
      const Hit* const hits = &all_.hits[first];
      unsigned near = 0;
      unsigned unsure = 0;
      LANEWISE_SIMD(reduction(| : near, unsure))
      for (int i = 0; i < word_bits; ++i) {
        const float score = probe.score({x[i], y[i], z[i]}, squares[i]);
        near |= (static_cast<unsigned>(score < probe.outer) & static_cast<unsigned>(selves[i] != query)) << i;
        unsure |= static_cast<unsigned>(score > probe.inner) << i;
      }
      if constexpr (Sink::exact) {
        for (unsure = all_doubtful ? near : near & unsure; unsure != 0; unsure &= unsure - 1) {
          if (!sink_.accepts(row, hits[lowest_bit(unsure)])) near ^= 1U << lowest_bit(unsure);
        }
      }
      for (; near != 0; near &= near - 1) *found++ = hits[lowest_bit(near)];
    }

    if constexpr (Sink::exact) {
      if (sink_.halves()) {
        const std::span<const Hit> both{all_.found.data(), std::exchange(found, all_.found.data())};
        for (const Hit hit : both) {
          *found = hit;
          found += sink_.in_half(row, hit);
        }
      }
    }
    std::span<Hit> hits{all_.found.data(), found};
    ordering_(sink_, row, hits);
    const int count = static_cast<int>(hits.size());
    const int end = sink_.write_end(row, count, true);
    const auto store = [](auto* array, int place, auto triple) { array[place] = triple; };
    for (int place = 0; place < smaller(count, end); ++place) sink_.write(row, place, hits[place], true, true, store);
    for (int place = count; place < end; ++place) sink_.write(row, place, Hit{}, false, true, store);
    sink_.close(row, count);
  }

  const SearchSpace space_;
  const Sink sink_;
  const Ordering ordering_;
  Candidates& all_ = thread_candidates();
  std::size_t count_ = 0;
  bool suspect_ = false;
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
