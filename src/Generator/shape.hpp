/// @file
/// Turning options into a shape that can work.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include <lanewise/Generator/options.hpp>

namespace lanewise::generator {

/// Options with nothing left open.
struct Shape {
  Target target;
  KeyType key;
  ValueType value;
  bool descending;
  Preset preset;
  int lanes;
  int keys_per_lane;
  int warps;
  Exchange exchange;  ///< `automatic` only where the source itself can tell what the device has
  std::string name;

  [[nodiscard]] int threads() const { return lanes * warps; }

  /// The keys that one block sorts.
  [[nodiscard]] int tile() const { return threads() * keys_per_lane; }

  /// The 32-bit words of a key and its value, and the length of the vector that holds them.
  [[nodiscard]] int item_words() const { return (bytes_of(key) + bytes_of(value)) / 4; }
  [[nodiscard]] int vector_words() const {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(item_words())));
  }

  /// Whether shared memory is permuted in place of being padded. That costs instructions, and pays only where a
  /// multiprocessor then holds markedly more blocks: under Vulkan, an H100 acts as if it had 48 KiB for all of them.
  [[nodiscard]] bool swizzles() const {
    return target == Target::glsl && preset == Preset::nvidia && item_words() == 1 && keys_per_lane == lanes &&
           warps >= 2 && warps <= 4;
  }

  /// The items from one lane's place in shared memory to the next. An odd number avoids bank conflicts.
  [[nodiscard]] int pitch() const { return swizzles() ? keys_per_lane : keys_per_lane | 1; }
  [[nodiscard]] int shared_bytes() const { return threads() * pitch() * vector_words() * 4; }

  /// Whether comparators hand part of their work to the multiplier.
  [[nodiscard]] bool multiplies() const { return preset == Preset::nvidia; }

  /// The most items that a thread takes from memory to merge.
  [[nodiscard]] int most_ways() const {
    return std::clamp(static_cast<int>(std::bit_floor(static_cast<unsigned>(keys_per_lane))), 4, 32);
  }
};

/// @throws InvalidInput with the reason if the options cannot work.
Shape shape_for(const Options& options);

/// What a host library learns of its device.
struct DeviceLimits {
  std::uint32_t vendor = 0;        ///< its PCI identifier; 0 for a CPU
  std::vector<int> shuffle_lanes;  ///< the sub-group sizes that a kernel which shuffles can be sure to get
  int threads = 0;                 ///< the most in a block
  int shared_bytes = 0;
};

/// Settles what the options leave open, to suit a device.
/// @throws InvalidInput if they ask for what the device lacks.
Options fit_to_device(Options options, const DeviceLimits& device);

}  // namespace lanewise::generator
