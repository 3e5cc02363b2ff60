/// @file
/// Segments that fit a warp. It sorts as many side by side as it has lanes for, and queues the longer ones.
#pragma once

#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Sorting/host/tile_queue.hpp>
#include <lanewise/Sorting/ranked_sort.hpp>

namespace lanewise::detail {

inline constexpr int most_tile_queues = SortTuning<std::uint32_t>::segment_tiles.size();

template <class Bits>
struct PackedJob {
  JobOrder<Bits> order;
  SortArrays in;
  SortArrays out;
  int value_bytes;
  Segments segments;
  std::int64_t count;
  std::int64_t segments_per_warp;
  TileQueue queues[most_tile_queues];
  int queue_count;
  int* fault;
};

/// Unless `Ranked`, ties do not matter and the keys' codes go through the network as they are.
template <class Bits, bool Ranked, int Items>
struct SortPackedSegments : PackedJob<Bits> {
  static constexpr int max_threads = SortTuning<Bits>::packed_threads;
  /// As many as leave a thread the registers for its arrays and the work on them.
  static constexpr int min_blocks = 512 / (Ranked ? Items * (3 + sizeof(Bits) / 4) + 32 : 4 * Items);

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    std::int64_t next = global_thread(context) / Context::lanes * this->segments_per_warp;
    const std::int64_t end = smaller(next + this->segments_per_warp, this->segments.size());
    while (next < end) next += sort_some(Unhoisted{context}, next, end);
  }

 private:
  /// An item's offset from the warp's origin takes the low bits of a word, and leaves room to count items above them.
  static constexpr int offset_bits = 26;
  static constexpr int reach = 1 << (offset_bits - 2);
  static_assert(Items <= 1 << (31 - offset_bits));

  /// Deals with the segments from `next` on that fill the warp once, and returns how many those are.
  template <class Context>
  LANEWISE_DEVICE int sort_some(const Context& context, std::int64_t next, std::int64_t end) const {
    constexpr int lanes = Context::lanes;
    const int own = lane(context);
    Segment segment{0, 0};
    if (next + own < end && !this->segments.find(next + own, this->count, segment)) store_relaxed(this->fault, 1);
    const bool is_long = segment.end - segment.begin > lanes * Items;
    const int length = is_long ? 0 : static_cast<int>(segment.end - segment.begin);

    const auto nonempty = ballot(context, length > 0);
    const std::int64_t origin =
        larger<std::int64_t>(shuffle(context, segment.begin, nonempty != 0 ? lowest_bit(nonempty) : 0) - reach, 0);
    const auto offset = static_cast<std::uint64_t>(segment.begin - origin);
    const auto packing = Packing<Items>::of(context, length, length > 0 && offset > 2 * reach);
    const int taken = packing.taken;
    if (is_long && own < taken) enqueue(segment);
    if (nonempty == 0) return taken;

    const int team_offset = shuffle(context, static_cast<int>(offset), packing.served);
    const bool serves = packing.length > 0;
    const int skipped = (own - packing.first_lane) * Items;
    const int row_offset = serves ? team_offset + skipped : 0;
    if (Ranked && serves && this->in.values != nullptr)
      prefetch(static_cast<const std::byte*>(this->in.values) + (origin + row_offset) * this->value_bytes);

    // Segments follow each other as a rule, so this is where the next load's keys lie.
    const std::int64_t ahead = shuffle(context, segment.end, taken - 1) + own * Items;
    if (next + taken < end && ahead < this->count) prefetch(static_cast<const Bits*>(this->in.keys) + ahead);

    // The count carries into the sign where the lane's row ends, which marks the padding.
    constexpr unsigned sign = 1U << 31;
    constexpr unsigned one_item = 1U << offset_bits;
    const unsigned first = sign - smaller(packing.length - skipped, Items) * one_item + row_offset;
    int offsets[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i)
      offsets[i] = static_cast<int>((first + i * (one_item + 1)) & (sign | (one_item - 1)));
    const WarpTeam<Context, lanes, Items> warp{context, shared<std::uint32_t>(context)};
    to_striped(warp, offsets);
    sort_rows(warp, packing.team(context, shared<std::uint32_t>(context)), origin, offsets);
    return taken;
  }

  template <class Warp, class Team>
  LANEWISE_DEVICE void sort_rows(const Warp& warp, const Team& team, std::int64_t origin, int (&offsets)[Items]) const {
    // Element `index` of an array is `index * stride` bytes after `first`.
    const auto load = [&]<class T>(const std::byte* first, int stride, T padding, T(&items)[Items]) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) items[i] = load_unless_negative(first, offsets[i], stride, padding);
    };
    const auto store = [&]<class T>(std::byte* first, int stride, T(&items)[Items]) {
      to_striped(warp, items);
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) store_unless_negative(first, offsets[i], stride, items[i]);
    };
    const auto at_origin = [origin](void* array, int stride, int skipped = 0) {
      return unhoisted(static_cast<std::byte*>(array) + origin * stride + skipped);
    };

    Bits codes[Items];
    load(at_origin(this->in.keys, sizeof(Bits)), sizeof(Bits), this->order.codec.decode(~Bits{0}), codes);
    to_blocked(warp, codes);
    // Where digests lose something of the keys, the keys have to move like values.
    bool lossy = false;
    if constexpr (Ranked) {
      lossy = warp.any(this->order.to_digests(codes));
    } else {
      this->order.to_codes(codes);
    }
    std::uint32_t ranks[Items] = {};
    if constexpr (Ranked) {
      ranked_sort(team, codes, ranks, {}, sizeof(Bits) == 4 && this->value_bytes == 0 && !lossy);
    } else {
      network_sort(team, codes, CodeLess{});
    }
    if (this->out.keys != nullptr && !lossy) {
      this->order.to_keys(codes);
      store(at_origin(this->out.keys, sizeof(Bits)), sizeof(Bits), codes);
    }

    // One word of each element at a time, which keeps the registers few. Negative words are the keys'.
    const int first_word = this->out.keys != nullptr && lossy ? -static_cast<int>(sizeof(Bits) / 4) : 0;
    LANEWISE_NO_UNROLL
    for (int word = first_word; Ranked && word < this->value_bytes / 4; ++word) {
      void* const from = word < 0 ? this->in.keys : this->in.values;
      const int stride = word < 0 ? sizeof(Bits) : this->value_bytes;
      const int skipped = (4 * word) & (stride - 1);
      std::uint32_t words[Items];
      if (from != nullptr) {
        load(at_origin(from, stride, skipped), stride, 0U, words);
      } else {
        LANEWISE_UNROLL
        for (int i = 0; i < Items; ++i)
          words[i] = static_cast<std::uint32_t>((origin + unhoisted(offsets[i])) >> 8 * skipped);
      }
      exchange(team, words, team.warp_stripes(), ranks);
      store(at_origin(word < 0 ? this->out.keys : this->out.values, stride, skipped), stride, words);
    }
  }

  LANEWISE_DEVICE void enqueue(Segment segment) const {
    TileQueue chosen = this->queues[0];
    LANEWISE_UNROLL
    for (int queue = 1; queue < most_tile_queues; ++queue) {
      if (queue < this->queue_count && segment.end - segment.begin > chosen.tile) chosen = this->queues[queue];
    }
    if (!chosen.push(segment)) store_relaxed(this->fault, 1);
  }
};

}  // namespace lanewise::detail
