/// @file
/// A block sorts one tile from device memory to device memory.
#pragma once

#include <lanewise/Sorting/host/block_ranks.hpp>
#include <lanewise/Sorting/host/job.hpp>

namespace lanewise::detail {

template <class Bits, int Threads, int Items>
struct BlockTileSorter {
  static constexpr int unsorted = -1;

  JobOrder<Bits> order;
  int value_bytes;

  /// What it takes from the start of the block's shared memory.
  LANEWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int capacity) {
    return BlockRanks<Bits, Threads, Items>::shared_bytes(capacity);
  }

  /// Sorts `count` keys stably. Key number p is at `origin + source(p)` in `in`, and the result starts at `target` in
  /// `out`. With `first_run`, that many keys and the rest are each in order already. The shared memory needs a barrier
  /// before its next use.
  template <class Context, class Source>
  LANEWISE_DEVICE void sort(const Context& context, int count, SortArrays in, std::int64_t origin, Source source,
                            SortArrays out, std::int64_t target, int first_run = unsorted) const {
    // Without a branch for each item, so that all loads are in flight together.
    const auto fetch = [&]<class T>(T(&items)[Items], auto value_at) {
      const int thread = unhoisted(context.thread());
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i)
        items[i] = i * Threads < count - thread ? value_at(source(i * Threads + thread)) : 0;
    };
    Bits digests[Items];
    const auto fetch_keys = [&] {
      fetch(digests, [keys = static_cast<const Bits*>(in.keys) + origin](auto index) { return keys[index]; });
    };
    fetch_keys();
    bool keys_lost = order.to_digests(digests);
    unsigned ranks[Items] = {};
    if (first_run == unsorted) {
      keys_lost |= BlockRanks<Bits, Threads, Items>::find(context, order.codec, digests, count, ranks);
    } else {
      rank_by_merging(context, digests, count, first_run, ranks);
    }

    const auto stage = [&]<class T>(const T(&items)[Items]) {
      context.barrier();
      for_each_position<Threads, Items>(context, count,
                                        [&](int i, int /*position*/) { shared<T>(context)[ranks[i]] = items[i]; });
    };
    const auto store = [&]<class T>(T* to) {
      context.barrier();
      for_each_position<Threads, Items>(
          context, count, [&](int /*i*/, int position) { (to + target)[position] = shared<T>(context)[position]; });
    };
    auto* const keys_out = static_cast<Bits*>(out.keys);
    if (keys_out != nullptr) {
      keys_lost ? fetch_keys() : order.to_keys(digests);
      stage(digests);
    }
    // The values are on their way while the keys leave.
    const auto finish = [&]<class T>(const T* from, T* to) {
      T values[Items];
      if (from != nullptr) {
        fetch(values, [first = from + origin](auto index) { return first[index]; });
      } else {
        fetch(values, [origin](auto index) { return static_cast<T>(origin + index); });
      }
      if (keys_out != nullptr) store(keys_out);
      stage(values);
      store(to);
    };
    if (value_bytes == 0) store(keys_out);
    if (value_bytes == 4) finish(static_cast<const std::uint32_t*>(in.values), static_cast<std::uint32_t*>(out.values));
    if (value_bytes == 8) finish(static_cast<const std::uint64_t*>(in.values), static_cast<std::uint64_t*>(out.values));
  }

 private:
  /// Each thread finds where its stretch of the result starts in the two runs, and merges it. Ties go to the first run.
  template <class Context>
  LANEWISE_DEVICE static void rank_by_merging(const Context& context, const Bits (&digests)[Items], int count,
                                              int first_run, unsigned (&ranks)[Items]) {
    Bits* const runs = shared<Bits>(context);
    auto* const places = reinterpret_cast<std::uint16_t*>(runs + count);
    for_each_position<Threads, Items>(context, count, [&](int i, int position) { runs[position] = digests[i]; });
    context.barrier();
    const int begin = context.thread() * Items;
    if (begin < count) {
      int left = larger(begin - (count - first_run), 0);
      for (int limit = smaller(begin, first_run); left < limit;) {
        const int middle = (left + limit) / 2;
        const bool taken = runs[middle] <= runs[first_run + begin - 1 - middle];
        left = taken ? middle + 1 : left;
        limit = taken ? limit : middle;
      }
      int right = first_run + begin - left;
      Bits left_key = runs[smaller(left, count - 1)];
      Bits right_key = runs[smaller(right, count - 1)];
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) {
        const bool from_left = left < first_run && (right >= count || left_key <= right_key);
        const int source = from_left ? left++ : right++;
        if (source < count) places[source] = static_cast<std::uint16_t>(begin + i);
        const Bits next = runs[smaller(source + 1, count - 1)];
        left_key = from_left ? next : left_key;
        right_key = from_left ? right_key : next;
      }
    }
    context.barrier();
    // The bound holds even where overlapping segments have spoilt the runs.
    for_each_position<Threads, Items>(
        context, count, [&](int i, int position) { ranks[i] = smaller<unsigned>(places[position], count - 1); });
  }
};

}  // namespace lanewise::detail
