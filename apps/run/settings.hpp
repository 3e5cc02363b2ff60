/// @file
/// The settings that a resumed run must share with its checkpoint.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "run/input.hpp"

namespace lanewise::app {

/// Values by the names that users know them by. What is turned off is left out.
using Settings = std::map<std::string, std::string>;

/// All that has shaped the motion up to any step of a stage. Its own length and later stages play no part.
Settings settings_up_to(const Input& input, std::size_t stage);

/// Says which settings differ and how, if any do.
std::optional<std::string> describe_changes(const Settings& before, const Settings& now);

}  // namespace lanewise::app
