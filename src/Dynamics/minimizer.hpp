/// @file
/// Limited-memory BFGS (Liu and Nocedal, Math. Program. 45, 503) on the surface that the constraints leave. The vectors
/// stay on the device: the host needs only their inner products (Chen, Wang and Zhou, NIPS 2014).
#pragma once

#include <lanewise/Dynamics/molecular_kernels.hpp>
#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::detail {

/// The energy at the atoms' positions. It sets the forces there, in device memory.
using Landscape = std::function<double(bool list_is_stale, Vec3d* forces)>;

/// Moves the atoms so that their constraints hold, and places the virtual sites.
/// @throws InvalidInput naming an atom that lies too far off for that.
void meet_constraints(Stream& stream, const MolecularState& state);

/// Leaves the atoms' positions at the lowest point that it found.
Minimized minimize(Stream& stream, const MolecularState& state, const Landscape& landscape,
                   const MinimizeOptions& options, const std::function<bool()>& proceeds);

}  // namespace lanewise::detail
