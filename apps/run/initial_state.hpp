/// @file
/// The Lennard-Jones atoms that an input file starts from.
#pragma once

#include <string>
#include <vector>

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// Reads `input.start` and `liquid.types` from the file's [system] table. The species must have been read.
void read_initial_state(const InputValue& file, Input& input, Liquid& liquid);

/// The index of a name among `species`. The error for an unknown one points at `source`.
int type_named(const std::string& name, const std::vector<std::string>& species, const InputValue& source);

}  // namespace lanewise::app
