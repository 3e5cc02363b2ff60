/// @file
/// Amber's NetCDF restarts, and what they share with the text form.
#pragma once

#include <filesystem>

#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/crystallography.hpp>

namespace lanewise::formats {

inline constexpr double femtoseconds_per_picosecond = 1000;

/// Edges that are all zero stand for no box.
inline Cell amber_box(Vec3d lengths, Vec3d angles) {
  if (lengths == Vec3d{}) return {};
  const Cell cell{vectors_from_parameters(lengths, angles), {true, true, true}};
  cell.validate();
  return cell;
}

/// Whether a file starts as NetCDF does, in its classic or its HDF5 form. Looking would use up a pipe, so that is text.
bool is_netcdf(const std::filesystem::path& path);

AmberRestart read_netcdf_restart(const std::filesystem::path& path);

}  // namespace lanewise::formats
