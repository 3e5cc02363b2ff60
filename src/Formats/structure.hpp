/// @file
/// Reads atoms and their cell from a structure file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <lanewise/Accelerator/vec3.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

/// What is known of the unit of a structure's velocities.
enum class VelocityUnit {
  unknown,          ///< The file does not say, and the numbers are as written.
  angstrom_per_fs,  ///< Converted from the unit that the format fixes or the file names.
  reduced,          ///< Lennard-Jones units.
};

/// One frame of a structure file. Lengths from GRO are converted to Angstrom; other formats keep their own units.
struct Structure {
  Cell cell;
  std::vector<std::string> species;  ///< A label for each atom.
  std::vector<Vec3d> positions;      ///< Not wrapped into the cell.
  std::vector<Vec3d> velocities;     ///< Empty if the file has none.
  VelocityUnit velocity_unit = VelocityUnit::unknown;
};

/// Reads extended XYZ, PDB, GRO or LAMMPS data, plain or gzipped, by the extension. A negative `frame` counts from the
/// end.
/// @throws InvalidInput naming the file, the cause and, where there is one, the line or the atom.
Structure read_structure(const std::filesystem::path& path, std::int64_t frame = 0);

}  // namespace lanewise
