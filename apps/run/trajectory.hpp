/// @file
/// Appends frames to a stage's trajectory, in either format.
#pragma once

#include <cstdint>

#include "output_file.hpp"
#include "run/input.hpp"

namespace lanewise::app {

/// Writes the frame of the stage's own step `step`. After a failure, the file ends with the frame before.
void append_frame(OutputFile& file, const Input& input, const Stage& stage, std::int64_t step, Coordinates frame);

/// Makes a DCD file's header count the frames in it, of which the last is of the stage's own step `last_step`.
void update_header(OutputFile& file, const Input& input, const Stage& stage, std::int64_t last_step);

}  // namespace lanewise::app
