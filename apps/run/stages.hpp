/// @file
/// Reads the stages of an input file.
#pragma once

#include <string_view>
#include <vector>

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// The table of each stage. An input without [[stages]] has one stage, whose table is not given.
std::vector<InputValue> stage_tables(const InputValue& file);

/// A stage's own value, else the one that all stages share.
InputValue either(const InputValue& own, const InputValue& shared, std::string_view key);

/// Reads all of `input.stages` but their outputs, and applies --steps. The model must have been read.
void read_stages(const InputValue& file, const RunOptions& options, Input& input);

}  // namespace lanewise::app
