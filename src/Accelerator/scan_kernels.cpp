// Our own kernels rather than the vendor's, since they must obey gates and run on the emulator.
#include <lanewise/Accelerator/block.hpp>
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/scan.hpp>

namespace lanewise::detail {
namespace {

/// Each block has a share of the offsets. The first launch sums the shares; the second scans them.
struct ScanShares {
  static constexpr int items = 4;
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::small>;
  static constexpr int tile = items * max_threads;

  const int* counts;
  std::int64_t size;
  std::int64_t share;
  std::int64_t* share_sums;
  std::int64_t* offsets;  ///< null in the first launch

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    auto* const partials = shared<std::int64_t>(context);
    const std::int64_t begin = context.block() * share;
    std::int64_t sum = 0;
    if (offsets == nullptr) {
      for (std::int64_t i = begin + context.thread(); i < smaller(begin + share, size); i += max_threads)
        sum += counts[i];
      sum = block_reduce(context, partials, sum);
      if (context.thread() == 0) share_sums[context.block()] = sum;
      return;
    }
    for (int block = context.thread(); block < context.block(); block += max_threads) sum += share_sums[block];
    sum = block_reduce(context, partials, sum);
    for (std::int64_t start = begin; start < smaller(begin + share, size + 1); start += tile) {
      const std::int64_t first = start + context.thread() * items;
      std::int64_t before[items + 1] = {};
      LANEWISE_UNROLL
      for (int i = 0; i < items; ++i) before[i + 1] = before[i] + (first + i < size ? counts[first + i] : 0);
      const PrefixSum<std::int64_t> threads = block_prefix_sum(context, partials, before[items]);
      LANEWISE_UNROLL
      for (int i = 0; i < items; ++i) {
        if (first + i <= size) offsets[first + i] = sum + threads.before + before[i];
      }
      sum += threads.total;
    }
  }
};

}  // namespace

template <Platform P>
void queue_prefix_sums(Stream& stream, std::span<const int> counts, std::int64_t* offsets) {
  if constexpr (P == Platform::cpu) {
    launch_on_host(stream, [=] {
      offsets[0] = 0;
      for (std::size_t i = 0; i < counts.size(); ++i) offsets[i + 1] = offsets[i] + counts[i];
    });
  } else {
    const std::int64_t size = std::ssize(counts);
    const std::int64_t share = round_up(divide_up(size + 1, ScanShares::tile), ScanShares::tile);
    const LaunchShape shape{divide_up(size + 1, share), ScanShares::max_threads,
                            max_block_warps * sizeof(std::int64_t)};
    auto* const sums = reinterpret_cast<std::int64_t*>(stream.queue().scratch(shape.blocks * sizeof(std::int64_t)));
    if (shape.blocks > 1) launch<P>(stream, shape, ScanShares{counts.data(), size, share, sums, nullptr});
    launch<P>(stream, shape, ScanShares{counts.data(), size, share, sums, offsets});
  }
}

template void queue_prefix_sums<compiled_platform>(Stream&, std::span<const int>, std::int64_t*);

}  // namespace lanewise::detail
