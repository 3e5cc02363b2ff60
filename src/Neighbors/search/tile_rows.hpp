/// @file
/// The rows of hits that a warp keeps in shared memory on their way to a sink.
///
/// A sink turns hits into a list:
/// - `Row open(sorted query, grid)`; `idle()` if nothing is to be done; `only_counts()`; `wants_sorted_index`;
/// - if `exact`: `filters()`, whether all hits need `accepts(row, hit)` and not just the doubtful ones, and `halves()`,
///   whether they need `in_half(row, hit)`;
/// - `write(row, first place, hits, size, share, any_far)` for each piece of a row, and `close(row, count, share)`.
#pragma once

#include <lanewise/Accelerator/warp.hpp>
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
  bool any_far = false;  ///< whether the tile has met an atom whose wrap no code holds

  /// Appends `staged[i]` for each set bit i of each lane's `found`, and clears the bits of those that fit. Returns
  /// whether any row was too full for that. With `counting`, the hits only count as written.
  LANEWISE_DEVICE bool collect(unsigned& found, const Hit* staged, bool counting) {
    const int through = inclusive_scan<group>(warp, count_ones(found));
    const int total = shuffle<group>(warp, through, group - 1);
    int place = size + through - count_ones(found);
    if (counting) found = 0;
    LANEWISE_NO_UNROLL
    for (; found != 0 && place < capacity; found &= found - 1) hits[place++] = staged[lowest_bit(found)];
    written += counting ? total : 0;
    size = smaller(size + (counting ? 0 : total), capacity);
    sync_warp(warp);
    return any(warp, found != 0);
  }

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
    if (live) sink.write(row, written, hits, size, share, any_far);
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

}  // namespace lanewise::detail
