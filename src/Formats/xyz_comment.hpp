/// @file
/// Interprets the second line of an XYZ frame.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <lanewise/Formats/velocity_unit.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::formats {

/// Where each quantity starts on an atom's line. The defaults are plain XYZ.
struct XyzColumns {
  std::size_t count = 4;
  bool more_allowed = true;
  std::size_t position = 1;
  std::optional<std::size_t> species = 0;
  std::optional<std::size_t> atomic_number, velocity, momentum, mass;
};

/// What a comment line says about its frame.
struct XyzComment {
  Cell cell;
  XyzColumns columns;
  FileVelocityUnit velocity_unit;
};

/// Whether `text` has one of the keys that are read, and an equals sign after it.
bool assigns_known_key(std::string_view text);

/// Reads the keys Lattice, pbc, Properties and velocity_unit, and ignores all other text.
XyzComment parse_xyz_comment(std::string_view line);

}  // namespace lanewise::formats
