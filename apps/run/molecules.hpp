/// @file
/// Reads the Amber system of an input file.
#pragma once

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// Also sets the input's start and fingerprint.
Molecules read_molecules(const InputValue& file, Input& input);

}  // namespace lanewise::app
