/// @file
/// Reads an Amber topology.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <lanewise/Forces/topology.hpp>

namespace lanewise {

/// What a prmtop file holds. Names have no trailing blanks.
struct Prmtop {
  Topology topology;  ///< valid, and without constraints
  std::vector<std::string> atom_names;
  std::vector<int> residues;  ///< each atom's residue, counted from 0
  std::vector<std::string> residue_names;
  bool periodic = false;  ///< whether it was built in a box; the cell itself comes from the coordinates
};

/// Reads a prmtop (parm7) file, plain or gzipped, whatever its name.
/// @throws InvalidInput naming the file and the cause, such as a term that Topology cannot hold.
Prmtop read_prmtop(const std::filesystem::path& path);

}  // namespace lanewise
