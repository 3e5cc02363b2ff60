/// @file
/// The rows of hits that a warp keeps in shared memory on their way to a sink.
#pragma once

#include <lanewise/Accelerator/warp.hpp>
#include <lanewise/Neighbors/search/sink.hpp>

namespace lanewise::detail {

/// The slot of a staged candidate. A row of these takes a quarter of the room of its hits, but has to leave before
/// the slots are used again.
using Slot = std::uint16_t;

/// A lane's hits among the staged candidates: bit i of `found` stands for slot `first + i * Group`.
template <int Group>
struct FoundHits {
  const Hit* staged;
  unsigned first;
  unsigned found;

  [[nodiscard]] LANEWISE_DEVICE unsigned slot_of(unsigned bit) const { return first + highest_bit(bit) * Group; }

  /// Drops the hits among `suspects` that `keeps` refuses.
  template <class Keeps>
  LANEWISE_DEVICE void sift(unsigned suspects, Keeps keeps) {
    LANEWISE_NO_UNROLL
    for (suspects &= found; suspects != 0; suspects &= suspects - 1) {
      if (!keeps(staged[slot_of(suspects & -suspects)])) found ^= suspects & -suspects;
    }
  }
};

/// What a warp knows of its queries, in shared memory.
template <class Sink, int Queries>
struct alignas(16) RowTable {
  typename Sink::Row rows[Queries];
  Piece pieces[Queries];
};

/// From one row's entries to the next's. Two spare ones keep the rows in different banks.
LANEWISE_HOST_DEVICE constexpr int row_pitch(int capacity) { return capacity + 2; }

/// A tile's rows, as seen by a lane of the group that serves one of them. An `Entry` is a Hit or a Slot.
template <class Context, class Sink, int Queries, class Entry>
struct TileRows {
  static constexpr int queries = Queries;
  static constexpr int group = Context::lanes / Queries;
  static constexpr bool holds_slots = std::is_same_v<Entry, Slot>;

  InStep<Context> warp;
  const Sink& sink;
  RowTable<Sink, Queries>& table;
  const Hit* staged;
  Entry* all_entries;
  int capacity;        ///< of each row
  bool live;           ///< whether the tile has a query for this row
  ShiftSpread spread;  ///< of the codes that this lane has met
  int size = 0;
  int written = 0;

  [[nodiscard]] LANEWISE_DEVICE Entry* entries(int number) const { return all_entries + number * row_pitch(capacity); }
  [[nodiscard]] LANEWISE_DEVICE int own_row() const { return lane(warp) / group; }
  [[nodiscard]] LANEWISE_DEVICE const typename Sink::Row& row() const { return table.rows[own_row()]; }

  /// Moves the hits that fit into the rows, and returns whether any are left.
  LANEWISE_DEVICE bool collect(FoundHits<group>& fresh) {
    const int own = count_ones(fresh.found);
    const int through = inclusive_scan<group>(warp, own);
    const int total = shuffle<group>(warp, through, group - 1);
    unsigned moving = fresh.found;
    fresh.found = 0;
    if (sink.only_counts()) {
      written += total;
      return false;
    }
    const bool full = any(warp, size + total > capacity);
    if (full) {
      LANEWISE_NO_UNROLL
      for (int excess = smaller(size + through - capacity, own); excess > 0; --excess) {
        fresh.found |= 1U << highest_bit(moving);
        moving &= ~fresh.found;
      }
    }
    constexpr int together = 4;
    LANEWISE_NO_UNROLL
    for (Entry* next = entries(own_row()) + size + through - own; moving != 0; next += together) {
      unsigned bits[together];
      Entry moved[together];
      LANEWISE_UNROLL
      for (int i = 0; i < together; ++i) {
        bits[i] = moving & -moving;
        moving ^= bits[i];
        if constexpr (holds_slots) {
          moved[i] = static_cast<Slot>(fresh.slot_of(bits[i]));
        } else {
          moved[i] = staged[fresh.slot_of(larger(bits[i], 1U))];
        }
      }
      LANEWISE_UNROLL
      for (int i = 0; i < together; ++i) {
        if (i == 0 || bits[i] != 0) next[i] = moved[i];
      }
    }
    size = smaller(size + total, capacity);
    return full;
  }

  /// Hands the hits to the sink. The last call pads and closes the rows.
  LANEWISE_DEVICE void flush(bool last) {
    if (lane<group>(warp) == 0) table.pieces[own_row()] = live ? sink.place(row(), written, size, last) : Piece{};
    sync_warp(warp);
    constexpr int sharers = Queries == 1 ? Context::lanes : Sink::sharers(Context::lanes);
    sink.write(
        [&](auto visit) {
          LANEWISE_NO_UNROLL
          for (int served = lane(warp) / sharers; served < Queries; served += Context::lanes / sharers) {
            const auto hit_at = [&, own = entries(served)](int place) {
              if constexpr (holds_slots) {
                return staged[own[place]];
              } else {
                return own[place];
              }
            };
            visit(typename Sink::Row{table.rows[served]}, Piece{table.pieces[served]}, hit_at,
                  RowShare<sharers>{lane<sharers>(warp)});
          }
        },
        ShiftSpread{spread.unshifted, static_cast<int>(merge_bits(warp, spread.bits))});
    sync_warp(warp);
    written += size;
    size = 0;
  }
};

/// Writes rows in the order of the search.
struct AsFound {
  using Entry = Slot;
  static constexpr int min_blocks = 5;

  LANEWISE_HOST_DEVICE static constexpr int shared_bytes(int /*lanes*/) { return 0; }

  /// `search(sift, drain)` finds a tile's hits. It shows them to `sift(FoundHits&)`, and calls `drain(last)` whenever
  /// the rows must make room.
  template <class Rows, class Search>
  LANEWISE_DEVICE void operator()(Rows& rows, std::byte* /*storage*/, Search search) const {
    search([](auto& /*fresh*/) {}, [&](bool last) { rows.flush(last); });
  }
};

}  // namespace lanewise::detail
