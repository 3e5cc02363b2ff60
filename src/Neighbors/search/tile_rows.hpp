/// @file
/// The rows of hits that a warp keeps in shared memory on their way to a sink.
///
/// A sink turns hits into a list:
/// - `Row open(sorted query, grid)`; `idle()` if nothing is to be done; `only_counts()`; `wants_sorted_index`;
/// - if `exact`: `filters()`, whether all hits need `accepts(row, hit)` and not just the doubtful ones, and `halves()`,
///   whether they need `in_half(row, hit)`;
/// - `write(row, first place, hits, size, share, any_far)` for each piece of a row, and `close(row, count,
/// old_length(row), share)`.
#pragma once

#include <lanewise/Accelerator/warp.hpp>
#include <lanewise/Neighbors/search/row_share.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// A row of hits in shared memory. A tile's rows are interleaved.
template <int Queries>
struct HitRow {
  Hit* first;
  LANEWISE_DEVICE Hit& operator[](int place) const { return first[place * Queries]; }
};

/// A tile's rows of hits, as seen by a lane of the group that serves one of them.
template <class Context, class Sink, int Queries>
struct TileRows {
  static constexpr int queries = Queries;
  static constexpr int group = Context::lanes / Queries;

  InStep<Context> warp;
  const Sink& sink;
  typename Sink::Row row;
  bool live;  ///< whether the tile has a query for this row
  HitRow<Queries> hits;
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
    // Eight lanes store a row together, since they fill a sector of memory.
    constexpr int sharers = 8;
    const RowShare<sharers> share{lane<sharers>(warp)};
    LANEWISE_NO_UNROLL
    for (int served = lane(warp) / sharers; served < larger(Queries, Context::lanes / sharers);
         served += Context::lanes / sharers) {
      const auto of_row = [&](const auto& value) {
        return group == sharers ? value : shuffle(warp, value, served * group);
      };
      const typename Sink::Row its_row = of_row(row);
      const int its_size = of_row(live ? size : -1);
      const int its_written = of_row(written);
      const bool wanted = its_size >= 0 && served < Queries;
      const int old_length = wanted && last ? sink.old_length(its_row) : 0;
      if (wanted)
        sink.write(its_row, its_written, HitRow<Queries>{hits.first + (served - lane(warp) / group)}, its_size, share,
                   any_far);
      sync_warp(warp);
      if (wanted && last) sink.close(its_row, its_written + its_size, old_length, share);
    }
    written += size;
    size = 0;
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
