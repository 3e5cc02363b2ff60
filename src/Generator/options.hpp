/// @file
/// What to generate a sort for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::generator {

enum class Target { opencl, glsl, cuda };

enum class KeyType { u32, i32, f32, u64, i64, f64 };

/// Values are only moved and compared as unsigned integers, so any type of the same size will do.
enum class ValueType { none, u32, u64 };

/// A family of devices, which sets the defaults of the shape.
enum class Preset { portable, nvidia, amd_cdna, amd_rdna, intel };

/// How the lanes of a warp exchange keys.
enum class Exchange {
  automatic,  ///< by shuffles if the device has them
  shuffle,
  local,  ///< through local memory, which works at any sub-group size
};

/// The words for each enumeration's values, in their order.
constexpr auto words_for(Target) { return std::to_array<std::string_view>({"opencl", "glsl", "cuda"}); }
constexpr auto words_for(KeyType) {
  return std::to_array<std::string_view>({"u32", "i32", "f32", "u64", "i64", "f64"});
}
constexpr auto words_for(ValueType) { return std::to_array<std::string_view>({"none", "u32", "u64"}); }
constexpr auto words_for(Preset) {
  return std::to_array<std::string_view>({"portable", "nvidia", "amd-cdna", "amd-rdna", "intel"});
}
constexpr auto words_for(Exchange) { return std::to_array<std::string_view>({"auto", "shuffle", "local"}); }

template <class Enumeration>
constexpr std::string_view word_for(Enumeration value) {
  return words_for(value).at(static_cast<std::size_t>(value));
}

constexpr int bytes_of(KeyType key) { return key < KeyType::u64 ? 4 : 8; }
constexpr int bytes_of(ValueType value) { return 4 * static_cast<int>(value); }

/// What is left out comes from the preset, or in a host library from the device.
struct Options {
  Target target = Target::opencl;  ///< a host library sets its own
  KeyType key = KeyType::u32;
  ValueType value = ValueType::none;
  bool descending = false;
  std::optional<Preset> preset = {};      ///< `nvidia` for CUDA, and otherwise `portable`
  std::optional<int> lanes = {};          ///< in a warp or sub-group: 4, 8, 16, 32 or 64
  std::optional<int> keys_per_lane = {};  ///< 1 to 128
  std::optional<int> warps = {};          ///< in a block: 1 to 128
  std::optional<int> shared_bytes = {};   ///< the most shared memory that a block may take
  Exchange exchange = Exchange::automatic;
  std::string name = "sort";  ///< of the files, and the prefix of the kernels
};

}  // namespace lanewise::generator
