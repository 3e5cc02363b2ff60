/// @file
/// The little device work that the module adds to the libraries', compiled for each platform.
#pragma once

#include <cstdint>
#include <span>

#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Neighbors/cell.hpp>
#include <lanewise/Sorting/segments.hpp>

namespace lanewise::python {

/// Cells as Python has them: the vectors and the periodic axes apart, each for all systems or for every one.
struct CellArrays {
  const void* vectors;  ///< null for zeros
  bool is_double;
  int vectors_stride;    ///< from system to system: 9, or 0
  const bool* periodic;  ///< null if `all_periodic` holds
  int periodic_stride;   ///< 3, or 0
  int axis_stride;       ///< 1, or 0 if one flag serves all axes
  bool all_periodic;

  [[nodiscard]] LANEWISE_HOST_DEVICE Cell of(std::int64_t system) const {
    const auto component = [&](int index) -> double {
      if (vectors == nullptr) return 0;
      const std::int64_t at = system * vectors_stride + index;
      return is_double ? static_cast<const double*>(vectors)[at] : static_cast<const float*>(vectors)[at];
    };
    Cell cell;
    LANEWISE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      cell.vectors[axis] = {component(3 * axis), component(3 * axis + 1), component(3 * axis + 2)};
      cell.periodic[axis] =
          periodic != nullptr ? periodic[system * periodic_stride + axis * axis_stride] : all_periodic;
    }
    return cell;
  }
};

/// An output of a segmented sort, which the sort itself writes only within the segments.
struct SortOutput {
  const void* input;  ///< null for an argsort, where a key that stays has its own position
  void* output;
  std::int64_t size;
  int element_bytes;
};

template <Platform P>
struct Kernels {
  static void pack_cells(Stream& stream, const CellArrays& from, std::span<Cell> cells);

  /// Carries over what lies outside the segments. If they are `adjacent`, it can skip all from the first to the last.
  static void keep_unsorted(Stream& stream, const SortOutput& array, const Segments& segments, bool adjacent);
};

}  // namespace lanewise::python
