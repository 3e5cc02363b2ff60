/// @file
/// Formats frames of an extended XYZ trajectory.
#pragma once

#include <cstdint>
#include <string>

#include <lanewise/Formats/structure.hpp>

namespace lanewise {

/// Where a frame lies in its trajectory.
struct FrameStamp {
  std::int64_t step = 0;
  double time = 0;
};

/// The text of one frame, whose numbers read back exactly. A trajectory is such frames, one after another.
/// @throws InvalidInput if the arrays differ in length or a number is not finite.
std::string format_extended_xyz(const Structure& structure, FrameStamp stamp = {});

}  // namespace lanewise
