/// @file
/// What a search hands to its sink, which turns hits into a list. A sink has:
///
/// - `idle()`, if nothing is to be done; `only_counts()`; `wants_sorted_index`; `sharers(lanes)`, who store one row;
/// - `Row open(sorted query)`;
/// - if `exact`: `filters()`, whether all hits need `accepts(row, hit)` and not just the doubtful ones, and `halves()`,
///   whether they need `in_half(row, hit)`;
/// - `Piece place(row, first, size, last)`, which one thread calls for each stretch of a row's hits;
/// - `write(for_each_piece, shifts)`, where `for_each_piece(visit)` calls `visit(row, piece, hit_at, share)`.
#pragma once

#include <lanewise/Neighbors/search/bins.hpp>
#include <lanewise/Neighbors/search/row_share.hpp>

namespace lanewise::detail {

/// A possible neighbour.
struct alignas(8) Hit {
  int index;  ///< among the sorted atoms, or in the input if the sink wants that
  int code;   ///< the biased ShiftCode of its image, less its wrap if the sink is exact
};

/// `size` hits go to a sink's entries from `begin` on, and then padding until `end` entries are written.
struct alignas(16) Piece {
  std::int64_t begin;
  int size;
  int end;
};

/// What a search reads.
struct SearchSpace {
  const Grid* grids;
  BinsView points;
  BinsView queries;
  bool same_set;            ///< the queries are the points, and an atom is not its own neighbour
  bool some_binned = true;  ///< false if no system can have bins
  bool some_unbinned = false;
  int spare_warps = 0;     ///< for one set in one system: a warp for each column, to take the first of its queries
  bool* served = nullptr;  ///< for each sorted query, whether an earlier search has taken it; not with spare warps

  [[nodiscard]] LANEWISE_HOST_DEVICE bool some_served() const { return some_unbinned || served != nullptr; }

  /// Whether a sorted query belongs to another search than that by tiles.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool is_served(int query) const {
    return (some_unbinned && grids[queries.system_of(query)].unbinned) || (served != nullptr && served[query]);
  }
};

/// How the codes that a tile has met differ from the one that means no shift for its first query.
struct ShiftSpread {
  int unshifted;
  int bits;

  LANEWISE_HOST_DEVICE static ShiftSpread around(int wrap) {
    return {ShiftCode::zero - wrap, (ShiftCode::zero - wrap) & ShiftCode::far};
  }

  LANEWISE_HOST_DEVICE void meet(int code) { bits |= code ^ unshifted; }

  /// Whether every shift is zero.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool none() const { return bits == 0; }

  /// Whether an atom has a wrap that no code holds.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool far() const { return (bits & ShiftCode::far) != 0; }

  /// The bits that show an atom to be far out, or an open axis folded.
  LANEWISE_HOST_DEVICE static int suspect_fields(const GridShape& grid) { return grid.open_fields | ShiftCode::far; }

  /// Whether only an exact test can settle the pairs.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool suspect(const GridShape& grid) const {
    return (bits & suspect_fields(grid)) != 0;
  }
};

}  // namespace lanewise::detail
