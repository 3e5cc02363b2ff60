#pragma once

#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Dynamics/system.hpp>

/// Moves atoms of mass 1 at constant energy. Returns that energy, per atom, at the start and after every 100 steps.
template <lanewise::Platform P>
std::vector<double> simulate(lanewise::Stream& stream, const lanewise::System& system, int steps);
