/// @file
/// Periodic shifts packed into one word, ten bits to an axis.
#pragma once

#include <cstdint>

#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::detail {

/// Codes of shifts add, and compare, as the shifts do. A biased code has `zero` added, so that its fields are unsigned.
struct ShiftCode {
  static constexpr int field_bits = 10;
  static constexpr int field_mask = (1 << field_bits) - 1;
  static constexpr int bias = 1 << (field_bits - 1);

  /// A field holds an image and two atoms' wraps. Atoms wrapped further than this are "far".
  static constexpr int max_wrap = 127;
  static constexpr int max_image = bias - 1 - 2 * max_wrap;

  static constexpr int zero = (bias << 2 * field_bits) + (bias << field_bits) + bias;
  /// Set in a biased code whose atom's wrap has yet to be taken off.
  static constexpr int far = 1 << 3 * field_bits;

  LANEWISE_HOST_DEVICE static constexpr int of(Vec3i shift) {
    return shift.x * (1 << 2 * field_bits) + shift.y * (1 << field_bits) + shift.z;
  }

  /// What to subtract from a biased code for an atom's wrap.
  LANEWISE_HOST_DEVICE static constexpr int of_wrap(Vec3i wrap) {
    const auto near = [](int cells) { return cells >= -max_wrap && cells <= max_wrap; };
    return near(wrap.x) && near(wrap.y) && near(wrap.z) ? of(wrap) : -far;
  }

  LANEWISE_HOST_DEVICE static constexpr int component_of(int biased, unsigned axis) {
    // With the field at the top of the word, adding the sign bit takes off the bias.
    return static_cast<int>(static_cast<unsigned>(biased) * (4U << axis * field_bits) + (1U << 31)) >>
           (32 - field_bits);
  }

  LANEWISE_HOST_DEVICE static constexpr Vec3i shift_of(int biased) {
    return {component_of(biased, 0), component_of(biased, 1), component_of(biased, 2)};
  }
};

}  // namespace lanewise::detail
