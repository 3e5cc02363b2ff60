/// @file
/// vesin, where the build was told where to find it.
#pragma once

#include <cstdint>
#include <optional>

#include <lanewise/Accelerator/stream.hpp>

#include "neighbor_scenes.hpp"

namespace lanewise::bench {

struct PeerResult {
  double microseconds;
  std::int64_t pairs;
};

/// A full pair list with shifts, into arrays that vesin keeps from call to call.
std::optional<PeerResult> time_vesin(Stream& stream, const Scene& scene, double cutoff);

}  // namespace lanewise::bench
