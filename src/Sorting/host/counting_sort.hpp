/// @file
/// The quickest sort of a few thousand keys: the whole device counts, for each key, the keys that go before it.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Sorting/host/job.hpp>

namespace lanewise::detail {

/// A block places one key for each lane. Each of its warps compares them with a share of all keys.
template <class Bits>
struct CountEarlierKeys {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::large>;
  static constexpr int chunks = 4;  ///< keys that a thread fetches

  JobOrder<Bits> order;
  SortArrays in;
  SortArrays out;
  int value_bytes;
  int count;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr int lanes = Context::lanes;
    const auto digest_at = [&](int index) { return index < count ? order.digest_at(in.keys, index) : ~Bits{0}; };
    const int first_own = context.block() * lanes;
    const int index = first_own + lane(context);
    const int first_other = warp_index(context) * chunks * lanes;
    const Bits own = digest_at(index);
    Bits* const others = static_cast<Bits*>(__builtin_assume_aligned(shared<Bits>(context) + first_other, 16));
    LANEWISE_UNROLL
    for (int i = 0; i < chunks; ++i)
      others[i * lanes + lane(context)] = digest_at(first_other + i * lanes + lane(context));
    sync_warp(context);

    int earlier = 0;
    for (int start = 0; start < chunks * lanes && first_other + start < count; start += lanes) {
      const auto tally = [&](auto goes_first) {
        LANEWISE_UNROLL
        for (int i = 0; i < lanes; ++i) increment_if(goes_first(others[start + i], i), earlier);
      };
      if (first_other + start < first_own) {
        tally([&](Bits other, int) { return other <= own; });
      } else if (first_other + start > first_own) {
        tally([&](Bits other, int) { return other < own; });
      } else {
        tally([&](Bits other, int i) { return other < own || (other == own && i < lane(context)); });
      }
    }
    int* const shares = shared<int>(context, sizeof(Bits) * chunks * context.threads());
    shares[context.thread()] = earlier;
    context.barrier();
    if (warp_index(context) > 0 || index >= count) return;
    int place = 0;
    for (int share = lane(context); share < context.threads(); share += lanes) place += shares[share];
    move_item<Bits>(in, index, out, place, value_bytes);
  }
};

/// The outputs must not be the inputs, and a block must be able to fetch all keys.
template <Platform P, class Bits>
void sort_by_counting(Stream& stream, const SortJob& job, const JobOrder<Bits>& order) {
  using Kernel = CountEarlierKeys<Bits>;
  const int count = static_cast<int>(job.count);
  const int lanes = stream.device().lanes;
  const int threads = round_up(divide_up(count, Kernel::chunks), lanes);
  launch<P>(stream, {divide_up(count, lanes), threads, (Kernel::chunks * job.key_bytes + sizeof(int)) * threads},
            Kernel{order, job.in, job.out, job.value_bytes, count});
}

}  // namespace lanewise::detail
