/// @file
/// Segments too long for a warp. Blocks take tiles from a queue, sort them, and merge runs of them pass by pass.
#pragma once

#include <lanewise/Sorting/host/block_tile.hpp>
#include <lanewise/Sorting/host/tuning.hpp>

namespace lanewise::detail {

struct QueuedTile {
  std::int64_t begin;   ///< of its segment
  std::int64_t length;  ///< of its segment
  std::int64_t offset;  ///< of the tile in its segment
};

/// Zero before a sort.
struct QueueCounters {
  unsigned long long size;
  unsigned long long taken;  ///< pieces of work: each pass has one for each tile
  unsigned long long done;
  int merge_passes;  ///< of the longest segment
};

struct TileQueue {
  QueueCounters* counters;
  QueuedTile* tiles;
  std::int64_t capacity;
  int tile;  ///< keys in a tile

  [[nodiscard]] LANEWISE_DEVICE int merge_passes(std::int64_t length) const {
    return significant_bits(static_cast<std::uint64_t>(length - 1) >> lowest_bit(static_cast<unsigned>(tile)));
  }

  /// Returns false if the queue is full, which takes overlapping segments.
  [[nodiscard]] LANEWISE_DEVICE bool push(Segment segment) const {
    const std::int64_t length = segment.end - segment.begin;
    if (length > tile) atomic_max(&counters->merge_passes, merge_passes(length));
    auto slot = static_cast<std::int64_t>(
        atomic_add(&counters->size, ((length - 1) >> lowest_bit(static_cast<unsigned>(tile))) + 1));
    for (std::int64_t offset = 0; offset < length; offset += tile) {
      if (slot >= capacity) return false;
      tiles[slot++] = {segment.begin, length, offset};
    }
    return true;
  }
};

/// Work is taken in order, so a block only ever waits for blocks that are running.
template <class Bits, int Tile>
struct SortQueuedTiles {
  static constexpr int items = SortTuning<Bits>::segment_items(Tile);
  static constexpr int max_threads = Tile / items;
  static constexpr int min_blocks = constants::block_threads<constants::BlockSize::large> / max_threads;
  using Sorter = BlockTileSorter<Bits, max_threads, items>;

  Sorter sorter;
  TileQueue queue;
  SortArrays in;
  SortArrays out;
  SortArrays spare;  ///< a segment's passes alternate between this and `out`, and end in `out`

  struct Notes {
    unsigned long long ticket;
    std::int64_t splits[2];
  };

  static constexpr std::size_t shared_bytes = Sorter::shared_bytes(Tile) + sizeof(Notes);

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const auto size = smaller<unsigned long long>(queue.counters->size, queue.capacity);
    const int passes = queue.counters->merge_passes + 1;
    if (static_cast<unsigned>(context.block()) >= size) return;
    Notes& notes = *shared<Notes>(context, Sorter::shared_bytes(Tile));
    while (true) {
      if (context.thread() == 0) {
        const auto ticket = notes.ticket = atomic_add(&queue.counters->taken, 1);
        if (ticket >= size && ticket < size * passes) {
          while (atomic_add(&queue.counters->done, 0) < ticket - ticket % size) {
          }
          memory_fence();
        }
      }
      context.barrier();
      auto ticket = notes.ticket;
      if (ticket >= size * passes) return;
      int pass = 0;
      for (; ticket >= size; ticket -= size) ++pass;
      const QueuedTile tile = queue.tiles[ticket];
      if (pass <= queue.merge_passes(tile.length)) run_pass(Unhoisted{context}, notes, tile, pass);
      context.barrier();
      if (context.thread() == 0 && passes > 1) {
        memory_fence();
        atomic_add(&queue.counters->done, 1);
      }
    }
  }

 private:
  /// A merge takes the piece of each run that belongs in the tile.
  template <class Context>
  LANEWISE_DEVICE void run_pass(const Context& context, Notes& notes, const QueuedTile& tile, int pass) const {
    const int count = static_cast<int>(smaller<std::int64_t>(queue.tile, tile.length - tile.offset));
    const bool ends_in_out = (queue.merge_passes(tile.length) - pass) % 2 == 0;
    const SortArrays from = pass == 0 ? in : (ends_in_out ? spare : out);
    std::int64_t left = tile.begin + tile.offset;
    std::int64_t right = 0;
    int from_left = count;
    if (pass > 0) {
      const std::int64_t run = std::int64_t{queue.tile} << (pass - 1);
      const std::int64_t before = tile.offset & (2 * run - 1);
      const std::int64_t rest = tile.length - (tile.offset - before);
      const Segment first{left - before, left - before + smaller(run, rest)};
      const Segment second{first.end, first.begin + smaller(2 * run, rest)};
      for (int side = warp_index(context); side < 2; side += max_threads / Context::lanes) {
        const std::int64_t split = split_merge(context, from.keys, first, second, before + side * count);
        if (lane(context) == 0) notes.splits[side] = split;
      }
      context.barrier();
      left = first.begin + notes.splits[0];
      right = second.begin + before - notes.splits[0];
      // The bounds hold even where overlapping segments have spoilt the runs.
      from_left =
          static_cast<int>(larger<std::int64_t>(smaller<std::int64_t>(notes.splits[1] - notes.splits[0], count), 0));
    }
    const std::int64_t jump = right - left - from_left;
    sorter.sort(
        context, count, from, left, [=](int position) { return (position < from_left ? 0 : jump) + position; },
        ends_in_out ? out : spare, tile.begin + tile.offset, pass == 0 ? Sorter::unsorted : from_left);
  }

  /// How many of the first `count` keys of a stable merge come from the first run. Each lane tests one answer.
  template <class Context>
  LANEWISE_DEVICE std::int64_t split_merge(const Context& context, const void* keys, Segment first, Segment second,
                                           std::int64_t count) const {
    std::int64_t low = larger<std::int64_t>(0, count - (second.end - second.begin));
    std::int64_t high = smaller(count, first.end - first.begin);
    while (low < high) {
      const std::int64_t step = divide_up(high - low, Context::lanes);
      const std::int64_t probe = low + (lane(context) + 1) * step - 1;
      const bool taken = probe < high && sorter.order.digest_at(keys, first.begin + probe) <=
                                             sorter.order.digest_at(keys, second.begin + count - 1 - probe);
      low += count_ones(ballot(context, taken)) * step;
      high = smaller(high, low + step - 1);
    }
    return low;
  }
};

}  // namespace lanewise::detail
