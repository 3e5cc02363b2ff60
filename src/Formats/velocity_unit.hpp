/// @file
/// The units in which files hold velocities.
#pragma once

#include <array>
#include <string_view>

#include <lanewise/Formats/structure.hpp>

namespace lanewise {

/// A unit of velocity in a file, and what it becomes in a Structure.
struct FileVelocityUnit {
  std::string_view name;
  VelocityUnit becomes = VelocityUnit::unknown;
  double factor = 1;
};

/// The units that have a name.
namespace velocity_units {

inline constexpr FileVelocityUnit reduced{"reduced", VelocityUnit::reduced};
inline constexpr FileVelocityUnit angstrom_per_fs{"angstrom/fs", VelocityUnit::angstrom_per_fs};
inline constexpr FileVelocityUnit angstrom_per_ps{"angstrom/ps", VelocityUnit::angstrom_per_fs, 1e-3};
inline constexpr FileVelocityUnit nm_per_ps{"nm/ps", VelocityUnit::angstrom_per_fs, 1e-2};
inline constexpr FileVelocityUnit m_per_s{"m/s", VelocityUnit::angstrom_per_fs, 1e-5};
/// The square root of an electronvolt over a dalton.
inline constexpr FileVelocityUnit ase{"ase", VelocityUnit::angstrom_per_fs, 0.0982269475};

inline constexpr std::array all{angstrom_per_fs, angstrom_per_ps, nm_per_ps, m_per_s, ase, reduced};

}  // namespace velocity_units

/// The unit of a name in any letter case. Any other name gives a unit that becomes VelocityUnit::unknown.
FileVelocityUnit velocity_unit_named(std::string_view name);

/// Converts velocities that are still numbers in `written`, and records the unit that they then have.
void convert_velocities(Structure& structure, const FileVelocityUnit& written);

}  // namespace lanewise
