/// @file
/// An Amber topology with the coordinates that belong to it.
#pragma once

#include <filesystem>

#include <lanewise/Dynamics/system.hpp>
#include <lanewise/Formats/prmtop.hpp>

namespace lanewise::app {

struct AmberSystem {
  Prmtop prmtop;
  Coordinates coordinates;
};

/// @throws InvalidInput if a file is bad, or the two do not belong together.
AmberSystem read_amber_system(const std::filesystem::path& topology, const std::filesystem::path& coordinates);

}  // namespace lanewise::app
