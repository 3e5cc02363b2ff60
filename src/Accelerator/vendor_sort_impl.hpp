/// @file
/// The body of VendorSort. Each key width has a source file of its own, so that they compile side by side.
#pragma once

#include <array>
#include <atomic>
#include <type_traits>

#include <lanewise/Accelerator/gpu_runtime.hpp>
#include <lanewise/Accelerator/vendor_sort.hpp>

#if defined(__HIP__)
#include <rocprim/device/device_radix_sort.hpp>
#else
#include <cub/device/device_radix_sort.cuh>
#endif

namespace lanewise::detail {
namespace {

#if defined(__HIP__)
constexpr Platform vendor_platform = Platform::hip;
template <class T>
using DoubleBuffer = rocprim::double_buffer<T>;
#define LANEWISE_VENDOR_SORT(cub_name, rocprim_name) rocprim::rocprim_name
#define LANEWISE_CURRENT current
#else
constexpr Platform vendor_platform = Platform::cuda;
template <class T>
using DoubleBuffer = cub::DoubleBuffer<T>;
#define LANEWISE_VENDOR_SORT(cub_name, rocprim_name) cub::DeviceRadixSort::cub_name
#define LANEWISE_CURRENT Current
#endif

/// Both libraries take their arguments in the same order, as separate arrays or as double buffers.
template <bool HasValues, class Count, class... Arrays>
void call_vendor(const Device& device, const VendorSortCall& call, void* scratch, std::size_t& bytes,
                 Arrays&... arrays) {
  const auto count = static_cast<Count>(call.count);
  const auto stream = static_cast<NativeStream>(call.stream);
  static std::array<std::atomic<bool>[2], most_devices> history;
  std::atomic<bool>& has_run = history.at(device.index)[call.descending];
  const CodeLock loading = has_run ? CodeLock{} : begin_loading("loading a sort");
#define LANEWISE_ARGUMENTS scratch, bytes, arrays..., count, call.begin_bit, call.end_bit, stream
  if constexpr (HasValues) {
    check(call.descending ? LANEWISE_VENDOR_SORT(SortPairsDescending, radix_sort_pairs_desc)(LANEWISE_ARGUMENTS)
                          : LANEWISE_VENDOR_SORT(SortPairs, radix_sort_pairs)(LANEWISE_ARGUMENTS),
          "sorting pairs");
  } else {
    check(call.descending ? LANEWISE_VENDOR_SORT(SortKeysDescending, radix_sort_keys_desc)(LANEWISE_ARGUMENTS)
                          : LANEWISE_VENDOR_SORT(SortKeys, radix_sort_keys)(LANEWISE_ARGUMENTS),
          "sorting keys");
  }
#undef LANEWISE_ARGUMENTS
  if (scratch != nullptr) has_run = true;
}

template <class Key, class Value, class Count>
bool sort_counted(const Device& device, const VendorSortCall& call, void* scratch, std::size_t& bytes) {
  auto* keys_in = static_cast<Key*>(const_cast<void*>(call.keys_in));
  auto* keys_out = static_cast<Key*>(call.keys_out);
  DoubleBuffer<Key> keys{keys_in, keys_out};
  if constexpr (std::is_void_v<Value>) {
    call.overwrite_input ? call_vendor<false, Count>(device, call, scratch, bytes, keys)
                         : call_vendor<false, Count>(device, call, scratch, bytes, keys_in, keys_out);
  } else {
    auto* values_in = static_cast<Value*>(const_cast<void*>(call.values_in));
    auto* values_out = static_cast<Value*>(call.values_out);
    DoubleBuffer<Value> values{values_in, values_out};
    call.overwrite_input
        ? call_vendor<true, Count>(device, call, scratch, bytes, keys, values)
        : call_vendor<true, Count>(device, call, scratch, bytes, keys_in, keys_out, values_in, values_out);
  }
  return call.overwrite_input && keys.LANEWISE_CURRENT() == keys_in;
}

/// CUB's tuning for 32-bit counts is the faster, except for very many bare keys. With 64-bit keys it is a near tie,
/// which is not worth the time to compile both.
template <class Key, class Value>
bool sort_typed(const Device& device, const VendorSortCall& call, void* scratch, std::size_t& bytes) {
  if constexpr (vendor_platform == Platform::cuda && sizeof(Key) == 4) {
    if (call.count < (std::is_void_v<Value> ? 1 << 24 : 1 << 30))
      return sort_counted<Key, Value, int>(device, call, scratch, bytes);
  }
  return sort_counted<Key, Value, std::size_t>(device, call, scratch, bytes);
}

}  // namespace

template <Platform P, class Key>
bool VendorSort<P, Key>::run(const Device& device, const VendorSortCall& call, void* scratch,
                             std::size_t& scratch_bytes) {
  const DeviceScope scope{device.index};
  if (call.value_bytes == 0) return sort_typed<Key, void>(device, call, scratch, scratch_bytes);
  if (call.value_bytes == 4) return sort_typed<Key, std::uint32_t>(device, call, scratch, scratch_bytes);
  return sort_typed<Key, std::uint64_t>(device, call, scratch, scratch_bytes);
}

}  // namespace lanewise::detail
