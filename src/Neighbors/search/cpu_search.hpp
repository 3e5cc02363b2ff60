/// @file
/// The search on the CPU, for the sinks of warp_search.hpp. A thread copies a tile's candidates into plain arrays, and
/// tests each query against them with vector instructions.
#pragma once

#include <array>
#include <vector>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Neighbors/search/row_share.hpp>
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
        low = least_of(low, query);
        high = greatest_of(high, query);
      }
      // Rows lie anywhere in memory, so they are all looked up before the first is needed.
      typename Sink::Row rows[tile_queries];
      for (int query = first; query < stop; ++query) rows[query - first] = sink_.open(query, grid);
      fetch_candidates(grid, Stencil{grid, origin, low, high}, Box::between(low - origin, high - origin));
      for (int query = first; query < stop; ++query) {
        if constexpr (Sink::exact) {
          if (query == first) sink_.expect(rows[0]);
          if (query + 1 < stop) sink_.expect(rows[query + 1 - first]);
        }
        serve(grid, query, rows[query - first], origin);
      }
      first = stop;
    }
  }

 private:
  static constexpr int tile_queries = 16;
  static constexpr int word_bits = 32;
  static constexpr auto bit_of = [] {
    std::array<std::uint32_t, word_bits> bits{};
    for (int i = 0; i < word_bits; ++i) bits[i] = 1U << i;
    return bits;
  }();

  /// Kept from search to search, so that a steady state does not allocate.
  struct Candidates {
    std::vector<float> x, y, z, squares;
    std::vector<int> selves;  ///< the query that a candidate is, or -1
    std::vector<Point> points;
    std::vector<Hit> hits, found;
    std::vector<std::uint32_t> masks;
    std::vector<int> chosen;

    void reserve(std::size_t count) {
      if (count <= x.size()) return;
      for (auto* array : {&x, &y, &z, &squares}) array->resize(2 * count);
      selves.resize(2 * count);
      points.resize(2 * count);
      masks.resize(2 * count / word_bits + 1);
      chosen.resize(2 * count);
      hits.resize(2 * count);
      found.resize(2 * count);
    }
  };

  static Candidates& thread_candidates() {
    thread_local Candidates candidates;
    return candidates;
  }

  /// Keeps the candidates that are within reach of the box around the tile.
  void fetch_candidates(const Grid& grid, const Stencil& stencil, Box box) {
    const Point* const points = space_.points.points;
    const int* const wraps = space_.points.wraps;
    const float limit = grid.scan_radius * grid.scan_radius;
    std::size_t count = 0;
    int suspects = 0;
    for (int column = 0; column < stencil.columns(); ++column) {
      for (ColumnScan scan = stencil.column(column); !scan.done();) {
        const Run run = stencil.take_run(scan, space_.points.starts);
        all_.reserve(count + run.length + word_bits);
        Point* const kept = all_.points.data();
        Hit* const hits = all_.hits.data();
        const int others = space_.same_set && run.code == ShiftCode::zero ? 0 : -1;
        for (int sorted = run.begin; sorted < run.begin + run.length; ++sorted) {
          const Vec3f place = points[sorted].local + run.shift;
          const int code = run.code - (Sink::exact ? wraps[sorted] : 0);
          kept[count] = {place, sorted | others};
          hits[count] = {Sink::wants_sorted_index ? sorted : points[sorted].atom, code};
          suspects |= code ^ ShiftCode::zero;
          count += box.square_gap(place) < limit;
        }
      }
    }
    suspect_ = is_suspect(grid, suspects);
    count_ = round_up(count, word_bits);
    const Point* const kept = all_.points.data();
    float *x = all_.x.data(), *y = all_.y.data(), *z = all_.z.data(), *squares = all_.squares.data();
    int* const selves = all_.selves.data();
    LANEWISE_SIMD()
    for (std::size_t i = 0; i < count; ++i) {
      x[i] = kept[i].local.x;
      y[i] = kept[i].local.y;
      z[i] = kept[i].local.z;
      squares[i] = x[i] * x[i] + y[i] * y[i] + z[i] * z[i];
      selves[i] = kept[i].atom;
    }
    std::fill(squares + count, squares + count_, INFINITY);
  }

  /// Sets a bit for each candidate that is a hit, and returns whether any hit was within `doubt` of the edge.
  bool test_candidates(const Probe& probe, float doubt, int query, int& hit_count) {
    const float *x = all_.x.data(), *y = all_.y.data(), *z = all_.z.data(), *squares = all_.squares.data();
    const int* const selves = all_.selves.data();
    std::uint32_t* const masks = all_.masks.data();
    const std::size_t count = count_;
    std::uint32_t close_calls = 0;
    int hits = 0;
    for (std::size_t first = 0; first < count; first += word_bits) {
      std::uint32_t found = 0;
      std::uint32_t outer = 0;
      for (int i = 0; i < word_bits; ++i) {
        const float score = probe.score({x[first + i], y[first + i], z[first + i]}, squares[first + i]);
        found |= bit_of[i] & -(static_cast<unsigned>(score < 0) & static_cast<unsigned>(selves[first + i] != query));
        outer |= bit_of[i] & -static_cast<unsigned>(score >= -doubt);
      }
      masks[first / word_bits] = found;
      close_calls |= found & outer;
      hits += count_ones(found);
    }
    hit_count = hits;
    return close_calls != 0;
  }

  /// Copies the hits without a branch: a table lists the set bits of each byte.
  std::span<Hit> gather_hits(int hit_count) {
    static constexpr auto set_bits = [] {
      std::array<std::array<std::int32_t, 8>, 256> table{};
      for (int mask = 0; mask < 256; ++mask) {
        for (int bit = 0, place = 0; bit < 8; ++bit) {
          if ((mask >> bit & 1) != 0) table[mask][place++] = bit;
        }
      }
      return table;
    }();
    int* const chosen = all_.chosen.data();
    const std::uint32_t* const masks = all_.masks.data();
    const auto count = static_cast<int>(count_);
    int* next = chosen;
    for (int first = 0; first < count; first += 8) {
      const unsigned mask = masks[static_cast<unsigned>(first) / word_bits] >> (first & (word_bits - 1)) & 255;
      LANEWISE_SIMD()
      for (int i = 0; i < 8; ++i) next[i] = first + set_bits[mask][i];
      next += count_ones(mask);
    }
    const Hit* const hits = all_.hits.data();
    Hit* const found = all_.found.data();
    for (int i = 0; i < hit_count; ++i) found[i] = hits[chosen[i]];
    return {found, static_cast<std::size_t>(hit_count)};
  }

  template <class Keeps>
  static void sift(std::span<Hit>& hits, Keeps keeps) {
    std::size_t kept = 0;
    for (const Hit hit : hits) {
      hits[kept] = hit;
      kept += keeps(hit);
    }
    hits = hits.first(kept);
  }

  void serve(const Grid& grid, int query, const typename Sink::Row& row, Vec3f origin) {
    int count = 0;
    [[maybe_unused]] const bool close_call =
        test_candidates(Probe::at(space_.queries.points[query].local - origin), grid.doubt, query, count);
    bool halves = false;
    bool doubtful = false;
    bool suspect = false;
    if constexpr (Sink::exact) {
      halves = sink_.halves();
      suspect = suspect_ || is_suspect(grid, (ShiftCode::zero - row.wrap) ^ ShiftCode::zero);
      doubtful = sink_.filters() || suspect || close_call;
    }
    if (halves || doubtful || !sink_.only_counts()) {
      std::span<Hit> hits = gather_hits(count);
      if constexpr (Sink::exact) {
        if (halves) sift(hits, [&](Hit hit) { return sink_.in_half(row, hit); });
        if (doubtful) sift(hits, [&](Hit hit) { return sink_.accepts(row, hit); });
      }
      ordering_(sink_, row, hits);
      count = static_cast<int>(hits.size());
      sink_.write(row, 0, hits.data(), count, RowShare<1>{}, suspect);
    }
    sink_.close(row, count, sink_.old_length(row), RowShare<1>{});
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
