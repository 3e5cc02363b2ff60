/// @file
/// Some ten thousand keys in one launch. Every block reads all keys, and sorts those between two sampled ones.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/block_tile.hpp>
#include <lanewise/Sorting/host/tuning.hpp>

namespace lanewise::detail {

template <class Bits>
struct SortOwnRange {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::large>;
  static constexpr int min_blocks = 1;
  static constexpr int items = 2;
  static constexpr int capacity = items * max_threads;
  /// A thread has a bit for each of the keys that it reads.
  static constexpr int most_keys = 32 * max_threads;
  using Sorter = BlockTileSorter<Bits, max_threads, items>;
  /// With its position, no key ties with another.
  using Key = PlacedDigest<Bits>;

  static constexpr std::size_t shared_bytes = Sorter::shared_bytes(capacity) + sizeof(int) * capacity;

  Sorter sorter;
  SortArrays in;
  SortArrays out;
  int count;

  /// Block 0 starts at the least key, and each other block at its sample.
  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr Key beyond{~Bits{0} >> 1, ~Bits{0}};
    const auto sample = [&](int number) { return key_at(sample_position(number, count / context.blocks())); };
    Key begin = context.block() > 0 ? sample(context.block()) : Key{};
    Key end = beyond;
    for (int number = lane(context) + 1; number < context.blocks(); number += Context::lanes) {
      const Key other = sample(number);
      if ((context.block() == 0 || begin < other) && other < end) end = other;
    }
    end = reduce(context, end, Minimum{});

    // A range that exceeds the capacity is sorted in parts.
    int* const sources = shared<int>(context, Sorter::shared_bytes(capacity));
    LANEWISE_NO_UNROLL
    for (Key stop = end;; context.barrier()) {
      const Tally total = list_range(context, begin, stop, sources);
      if (total.inside > capacity) {
        stop = larger(key_at(sources[capacity / 2]), key_at(sources[capacity / 2 + 1]));
        continue;
      }
      sorter.sort(
          context, total.inside, in, 0, [sources](int position) { return sources[position]; }, out, total.below);
      if (!(stop < end)) return;
      begin = stop;
      stop = end;
    }
  }

 private:
  struct Tally {
    int below;
    int inside;
  };

  LANEWISE_DEVICE Key key_at(int position) const {
    return {static_cast<Bits>(position), sorter.order.digest_at(in.keys, position)};
  }

  /// Lists in order the positions of the keys from `begin` up to `stop`, as far as there is room.
  template <class Context>
  LANEWISE_DEVICE Tally list_range(const Context& context, Key begin, Key stop, int* sources) const {
    constexpr int lanes = Context::lanes;
    constexpr int together = 8;
    const int turns = divide_up<unsigned>(count, max_threads);
    const int first = warp_index(context) * turns * lanes + lane(context);
    int below = 0;
    unsigned inside = 0;
    LANEWISE_NO_UNROLL
    for (int turn = 0; turn < turns; turn += together) {
      const int position = first + turn * lanes;
      const int room = smaller(count - position, (turns - turn) * lanes);
      Bits digests[together];
      LANEWISE_UNROLL
      for (int i = 0; i < together; ++i)
        digests[i] = i * lanes < room ? static_cast<const Bits*>(in.keys)[position + i * lanes] : 0;
      sorter.order.to_digests(digests);
      unsigned before_begin = 0;
      unsigned before_stop = 0;
      LANEWISE_UNROLL
      for (int i = 0; i < together; ++i) {
        const Key key{static_cast<Bits>(position + i * lanes), digests[i]};
        if (key < begin) before_begin |= 1U << i;
        if (key < stop) before_stop |= 1U << i;
      }
      const unsigned present = (1U << divide_up<unsigned>(smaller(larger(room, 0), together * lanes), lanes)) - 1;
      below += count_ones(before_begin & present);
      inside |= (before_stop & ~before_begin & present) << turn;
    }

    // Both counts fit one word.
    auto* const partials = shared<unsigned>(context);
    const unsigned of_warp = reduce(context, static_cast<unsigned>(below << 16 | count_ones(inside)));
    if (lane(context) == 0) partials[warp_index(context)] = of_warp;
    context.barrier();
    unsigned earlier = 0;
    unsigned total = 0;
    for (int warp = lane(context); warp * lanes < max_threads; warp += lanes) {
      total += partials[warp];
      earlier += warp < warp_index(context) ? partials[warp] : 0;
    }
    total = reduce(context, total);
    unsigned next = reduce(context, earlier) & 0xFFFF;
    LANEWISE_NO_UNROLL
    for (auto waiting = static_cast<unsigned>(merge_bits(context, inside)); waiting != 0; waiting &= waiting - 1) {
      const int turn = lowest_bit(waiting);
      const bool own = (inside >> turn & 1) != 0;
      const auto holders = ballot(context, own);
      const unsigned place = next + count_ones(holders & ((decltype(holders){1} << lane(context)) - 1));
      if (own && place < capacity) sources[place] = first + turn * lanes;
      next += count_ones(holders);
    }
    context.barrier();
    return {static_cast<int>(total >> 16), static_cast<int>(total & 0xFFFF)};
  }
};

/// The outputs must not be the inputs.
template <Platform P, class Bits>
void sort_by_ranges(Stream& stream, const SortJob& job, const JobOrder<Bits>& order) {
  using Kernel = SortOwnRange<Bits>;
  const int count = static_cast<int>(job.count);
  // The longest range is about six times the mean.
  const int blocks =
      larger(smaller(stream.device().multiprocessors, count / 64), divide_up(4 * count, Kernel::capacity));
  launch<P>(stream, {blocks, Kernel::max_threads, Kernel::shared_bytes},
            Kernel{{order, job.value_bytes}, job.in, job.out, count});
}

}  // namespace lanewise::detail
