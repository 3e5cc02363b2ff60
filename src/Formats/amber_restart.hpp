/// @file
/// Reads and writes Amber's coordinate and restart files.
#pragma once

#include <filesystem>
#include <string>

#include <lanewise/Dynamics/system.hpp>

namespace lanewise {

/// What an inpcrd, rst7 or ncrst file holds.
struct AmberRestart {
  Coordinates coordinates;  ///< without a box in the file, no axis is periodic
  double time = 0;          ///< in fs
};

/// Reads a text or NetCDF restart, plain or gzipped, whatever its name.
/// @throws InvalidInput naming the file, the cause and, where there is one, the line.
AmberRestart read_amber_restart(const std::filesystem::path& path);

/// The bytes of a text restart at `time` fs. It has a box if all axes are periodic, and is then turned so that a lies
/// along x and b in the xy plane.
/// @throws InvalidInput if a value is not finite or has more than ten digits before the point.
std::string format_amber_restart(const Coordinates& coordinates, double time = 0);

}  // namespace lanewise
