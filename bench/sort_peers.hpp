/// @file
/// Other libraries' host-called sorts. It includes nothing of Lanewise, so that their slow builds are seldom repeated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::bench {

/// The types that are timed. Values are 32-bit.
enum class SortTypes { u32, u32_pairs, u64, u64_pairs, f32 };

/// A copying sort in device memory.
struct SortTask {
  SortTypes types;
  int count;
  const void* keys_in;
  void* keys_out;
  const std::uint32_t* values_in;
  std::uint32_t* values_out;
  const int* offsets;  ///< null for the whole array
  int segments;
  void* stream;
};

struct SortPeer {
  std::string name;
  bool on_cuda;  ///< or else on the CPU
  bool segmented;
  /// With null `scratch`, only returns the bytes of it that are needed.
  std::size_t (*run)(const SortTask& task, void* scratch, std::size_t bytes);
};

/// Each peer's source file adds to this as the program starts.
std::vector<SortPeer>& sort_peers();

/// Calls `visitor(Key{}, std::bool_constant<has values>{})`.
template <class Visitor>
auto visit_types(SortTypes types, Visitor visitor) {
  if (types == SortTypes::u32) return visitor(std::uint32_t{}, std::false_type{});
  if (types == SortTypes::u32_pairs) return visitor(std::uint32_t{}, std::true_type{});
  if (types == SortTypes::u64) return visitor(std::uint64_t{}, std::false_type{});
  if (types == SortTypes::u64_pairs) return visitor(std::uint64_t{}, std::true_type{});
  return visitor(float{}, std::false_type{});
}

}  // namespace lanewise::bench
