/// @file
/// Reads the Lennard-Jones atoms of an input file.
#pragma once

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// Also sets the input's start and fingerprint.
Liquid read_liquid(const InputValue& file, Input& input);

}  // namespace lanewise::app
