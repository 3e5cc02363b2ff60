/// @file
/// A tile's candidates on the CPU, in plain arrays that the widest vectors of the processor fill and test.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// It keeps its memory from tile to tile, so that a steady state does not allocate.
struct CpuCandidates {
  static constexpr int tile_queries = 16;

  /// The consecutive queries to serve, and what their sink wants in a Hit.
  struct Tile {
    const Grid* grid;
    Box box;
    int first;
    bool sorted_indices;
    bool less_wraps;
  };

  struct Tally {
    int hits;
    bool doubtful;  ///< whether rounding could have spoilt any
  };

  /// Keeps the atoms that are within reach of the tile's box.
  void stage(const SearchSpace& space, const Tile& tile, ShiftSpread& spread);

  /// Tests the tile's query number `member`. With `keep`, its hits are then at the start of `found`.
  Tally test(int member, const Probe& probe, bool keep);

  /// Whether no rounding could have spoilt the hit that test() put at `place`.
  [[nodiscard]] bool is_sure(const Probe& probe, std::size_t place) const {
    const int at = chosen[place];
    return probe.score({x[at], y[at], z[at]}, squares[at]) <= Probe::sure_hit;
  }

  void resize(std::size_t room);

  std::vector<Run> runs;
  std::vector<float> x, y, z, squares;
  std::vector<int> indices, codes, chosen;
  std::vector<Hit> hits, found;
  std::array<int, tile_queries> selves{};  ///< where each query was staged itself, if it was
  int count = 0;
};

}  // namespace lanewise::detail
