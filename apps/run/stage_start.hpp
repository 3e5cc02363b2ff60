/// @file
/// How one stage ends and the next begins.
#pragma once

#include "run/input.hpp"

namespace lanewise::app {

/// The stage's simulation at its step 0. The same arguments give the same bits.
Simulation start_stage(const Stream& stream, const Input& input, const Stage& stage, Coordinates start);

/// The present cell, positions and velocities.
Coordinates coordinates_of(Simulation& simulation);

}  // namespace lanewise::app
