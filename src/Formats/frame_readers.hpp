/// @file
/// The reader of each structure format, and what the readers share.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>
#include <lanewise/Formats/structure.hpp>
#include <lanewise/Formats/velocity_unit.hpp>

namespace lanewise::formats {

/// Atoms are numbered with 32-bit integers.
inline constexpr std::int64_t max_atoms = std::numeric_limits<std::int32_t>::max();

/// Whether a reader stores a frame's atoms or only finds the frame's end.
enum class Atoms { skip, store };

/// Moves past one frame, or returns false if none is left. `frame` arrives without atoms, as the last call left it.
using FrameReader = bool(LineReader& lines, Structure& frame, Atoms atoms);

FrameReader read_xyz_frame;     ///< Plain and extended XYZ.
FrameReader read_pdb_frame;     ///< A model of a PDB file.
FrameReader read_gro_frame;     ///< GROMACS coordinates.
FrameReader read_lammps_frame;  ///< A LAMMPS data file, which is one frame.

/// The number of atoms that a header declares.
inline std::int64_t parse_atom_count(std::string_view text) { return parse_count(trim(text), "atom count", max_atoms); }

/// Calls `parse`, and names the atom if it refuses.
template <class Parse>
void parse_atom(std::int64_t atom, Parse parse) {
  try {
    parse();
  } catch (const InvalidInput& error) {
    refuse("atom {}: {}", atom, error.what());
  }
}

/// Passes each of the next `count` lines that are not blank to `parse`, unless the atoms are skipped.
template <class Parse>
void read_atom_lines(LineReader& lines, std::int64_t count, Atoms atoms, Parse parse) {
  for (std::int64_t atom = 0; atom < count; ++atom) {
    const auto line = lines.next_filled();
    if (!line) refuse("the file ends early: {} atoms declared, {} found", count, atom);
    if (atoms == Atoms::store) parse_atom(atom, [&] { parse(*line); });
  }
}

/// A validated cell that is periodic along each vector that is not zero.
inline Cell cell_from_vectors(const std::array<Vec3d, 3>& vectors) {
  Cell cell{.vectors = vectors};
  for (int axis = 0; axis < 3; ++axis) cell.periodic[axis] = vectors[axis] != Vec3d{};
  cell.validate();
  return cell;
}

}  // namespace lanewise::formats
