/// @file
/// What a prmtop file leaves unsaid about its atoms. Both functions need the names, masses and bonds.
#pragma once

#include <lanewise/Formats/prmtop.hpp>

namespace lanewise::formats {

/// Infers the atomic numbers that are 0 for atoms with a mass, also where hydrogens have been made heavier.
void infer_elements(Prmtop& prmtop);

/// Makes a virtual site of each atom without mass, and refuses one that is not the extra point of a 4-site water.
void place_extra_points(Prmtop& prmtop);

}  // namespace lanewise::formats
