/// @file
/// The atoms that an input file starts from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// Completes `input.system` from the file's [system] table. The species and the thermostat must have been read.
void read_initial_state(const InputValue& file, std::uint64_t seed, Input& input);

/// The index of a name among `species`. The error for an unknown one points at `source`.
int type_named(const std::string& name, const std::vector<std::string>& species, const InputValue& source);

}  // namespace lanewise::app
