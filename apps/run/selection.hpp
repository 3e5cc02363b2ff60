/// @file
/// Selects atoms by their names and residues.
#pragma once

#include <vector>

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// The atoms that a table's `atoms` and `residues` both match, without virtual sites.
/// @throws InvalidInput if a word matches nothing, or no atom is left.
std::vector<int> select_atoms(const InputValue& table, const Molecules& molecules);

}  // namespace lanewise::app
