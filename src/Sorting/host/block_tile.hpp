/// @file
/// A block sorts one tile from device memory to device memory.
#pragma once

#include <lanewise/Sorting/host/block_ranks.hpp>
#include <lanewise/Sorting/host/job.hpp>

namespace lanewise::detail {

template <class Bits, int Threads, int Items>
struct BlockTileSorter {
  JobOrder<Bits> order;
  int value_bytes;

  /// What it takes from the start of the block's shared memory.
  LANEWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int capacity) {
    return BlockRanks<Bits, Threads, Items>::shared_bytes(capacity);
  }

  /// Sorts `count` keys stably. Key number p is at `origin + source(p)` in `in`, and the result starts at `target` in
  /// `out`. The shared memory needs a barrier before its next use.
  template <class Context, class Source>
  LANEWISE_DEVICE void sort(const Context& context, int count, SortArrays in, std::int64_t origin, Source source,
                            SortArrays out, std::int64_t target) const {
    // Without a branch for each item, so that all loads are in flight together.
    const auto fetch = [&]<class T>(T(&items)[Items], auto value_at) {
      const int thread = unhoisted(context.thread());
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i)
        items[i] = i * Threads < count - thread ? value_at(source(i * Threads + thread)) : 0;
    };
    Bits digests[Items];
    fetch(digests, [keys = static_cast<const Bits*>(in.keys) + origin](auto index) { return keys[index]; });
    order.to_digests(digests);
    unsigned ranks[Items] = {};
    BlockRanks<Bits, Threads, Items>::find(context, digests, count, ranks);

    const auto move = [&]<class T>(const T* from, T* to) {
      T items[Items];
      if (from != nullptr) {
        fetch(items, [first = from + origin](auto index) { return first[index]; });
      } else {
        fetch(items, [origin](auto index) { return static_cast<T>(origin + index); });
      }
      context.barrier();
      for_each_position<Threads, Items>(context, count,
                                        [&](int i, int /*position*/) { shared<T>(context)[ranks[i]] = items[i]; });
      context.barrier();
      for_each_position<Threads, Items>(
          context, count, [&](int /*i*/, int position) { (to + target)[position] = shared<T>(context)[position]; });
    };
    if (out.keys != nullptr) move(static_cast<const Bits*>(in.keys), static_cast<Bits*>(out.keys));
    if (value_bytes == 4) move(static_cast<const std::uint32_t*>(in.values), static_cast<std::uint32_t*>(out.values));
    if (value_bytes == 8) move(static_cast<const std::uint64_t*>(in.values), static_cast<std::uint64_t*>(out.values));
  }
};

}  // namespace lanewise::detail
