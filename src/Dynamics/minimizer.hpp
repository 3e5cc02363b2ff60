/// @file
/// Limited-memory BFGS (Liu and Nocedal, Math. Program. 45, 503) on the surface that the constraints leave.
#pragma once

#include <lanewise/Dynamics/groups.hpp>
#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::detail {

/// The energy at some positions; it sets the forces there.
using Landscape = std::function<double(const std::vector<Vec3d>& positions, std::vector<Vec3d>& forces)>;

/// Leaves `positions` at the lowest point that it found.
Minimized minimize(const Groups& groups, const Landscape& landscape, std::vector<Vec3d>& positions,
                   const MinimizeOptions& options, const std::function<bool()>& proceeds);

}  // namespace lanewise::detail
