/// @file
/// What a run says about itself. No message ends with a line break.
#pragma once

#include <cstdint>
#include <string>

#include "run/input.hpp"
#include "run/progress.hpp"

namespace lanewise::app {

std::string describe_device(const Device& device);

/// The system, its settings and its files, and where the run begins.
std::string describe_run(const Input& input, const RunOptions& options, const Device& device, const Progress& progress);

std::string describe_stage(const Stage& stage);

std::string describe_speed(const Input& input, const Stage& stage, std::int64_t steps, double seconds);

std::string describe_minimum(const Minimized& result, double energy_drop);

}  // namespace lanewise::app
