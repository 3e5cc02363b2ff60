/// @file
/// The vendor's stable radix sort: CUB on CUDA, rocPRIM on HIP.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanewise/Accelerator/device.hpp>

namespace lanewise::detail {

/// One call of the vendor's sort.
struct VendorSortCall {
  void* stream;
  std::int64_t count;
  int value_bytes;  ///< 0, 4 or 8
  bool descending;
  int begin_bit;
  int end_bit;
  const void* keys_in;
  const void* values_in;
  void* keys_out;
  void* values_out;
  bool overwrite_input;  ///< saves scratch space, but the result may then end up in the input
};

template <Platform P, class Key>
struct VendorSort {
  /// With null `scratch`, only sets `scratch_bytes`. Otherwise queues the sort, and tells whether the result will be
  /// in the input arrays.
  static bool run(const Device& device, const VendorSortCall& call, void* scratch, std::size_t& scratch_bytes);
};

}  // namespace lanewise::detail
