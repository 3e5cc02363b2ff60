// CUB's host-called sorts. This file is compiled once for each CUB that the build knows.
#include <stdexcept>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "sort_peers.hpp"

namespace lanewise::bench {
namespace {

enum class Method { radix, merge, segmented };

template <Method Chosen, class Key, bool Pairs>
cudaError_t call(const SortTask& task, void* scratch, std::size_t& bytes) {
  const auto* in = static_cast<const Key*>(task.keys_in);
  auto* out = static_cast<Key*>(task.keys_out);
  const auto stream = static_cast<cudaStream_t>(task.stream);
  constexpr int bits = 8 * sizeof(Key);
  constexpr cuda::std::less<Key> less;
  if constexpr (Chosen == Method::radix && Pairs) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, in, out, task.values_in, task.values_out, task.count, 0,
                                           bits, stream);
  } else if constexpr (Chosen == Method::radix) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, task.count, 0, bits, stream);
  } else if constexpr (Chosen == Method::merge && Pairs) {
    return cub::DeviceMergeSort::SortPairsCopy(scratch, bytes, in, task.values_in, out, task.values_out, task.count,
                                               less, stream);
  } else if constexpr (Chosen == Method::merge) {
    return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, in, out, task.count, less, stream);
  } else if constexpr (Pairs) {
    return cub::DeviceSegmentedSort::SortPairs(scratch, bytes, in, out, task.values_in, task.values_out, task.count,
                                               task.segments, task.offsets, task.offsets + 1, stream);
  } else {
    return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, in, out, task.count, task.segments, task.offsets,
                                              task.offsets + 1, stream);
  }
}

template <Method Chosen>
std::size_t run(const SortTask& task, void* scratch, std::size_t bytes) {
  const cudaError_t status = visit_types(task.types, [&](auto key, auto pairs) {
    return call<Chosen, decltype(key), decltype(pairs)::value>(task, scratch, bytes);
  });
  if (status != cudaSuccess) throw std::runtime_error{std::string{"sorting with CUB: "} + cudaGetErrorString(status)};
  return bytes;
}

[[maybe_unused]] const bool registered = [] {
  const std::string cub = "cub-" + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
  sort_peers().push_back({cub + "-radix", true, false, run<Method::radix>});
  sort_peers().push_back({cub + "-merge", true, false, run<Method::merge>});
  sort_peers().push_back({cub + "-segmented", true, true, run<Method::segmented>});
  return true;
}();

}  // namespace
}  // namespace lanewise::bench
