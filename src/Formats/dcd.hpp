/// @file
/// Writes a DCD trajectory: a header, then frames, each of a fixed size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

/// What stays the same throughout a DCD file.
struct DcdLayout {
  int atoms = 0;
  bool periodic = false;        ///< whether frames have a unit cell: Cell::fully_periodic()
  std::int64_t first_step = 0;  ///< of the first frame
  std::int64_t interval = 1;    ///< steps from frame to frame
  double time_step = 0;         ///< in fs
};

/// The size of every header.
inline constexpr std::size_t dcd_header_bytes = 196;

/// The size of every frame.
std::size_t dcd_frame_bytes(const DcdLayout& layout);

/// The header of a file of `frames` frames. Write it over the old one when their number changes.
std::string format_dcd_header(const DcdLayout& layout, std::int64_t frames);

/// One frame. A periodic one is turned so that a lies along x and b in the xy plane.
/// @throws InvalidInput if the number of positions or the cell does not fit the layout.
std::string format_dcd_frame(const DcdLayout& layout, const Cell& cell, std::span<const Vec3d> positions);

}  // namespace lanewise
