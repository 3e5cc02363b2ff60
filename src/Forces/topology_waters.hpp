/// @file
/// Finds the water molecules of a topology.
#pragma once

#include <array>
#include <vector>

#include <lanewise/Forces/topology.hpp>

namespace lanewise::detail {

/// An oxygen and two hydrogens that are joined to no other atom with a mass.
struct Water {
  std::array<int, 3> atoms;  ///< O, H1, H2
  /// At rest: O-H1, O-H2 and H1-H2. The last is 0 if neither a bond nor an angle gives it.
  std::array<double, 3> lengths{};
};

struct Waters {
  std::vector<Water> molecules;
  std::vector<int> of_atom;  ///< the molecule of each atom, virtual sites included, or -1
};

/// Goes by atomic numbers, bonds and constraints, whose atoms must be in range.
Waters find_waters(const Topology& topology);

/// Calls `visit(atom, partner, length)` from both ends of each bond and constraint between atoms with a mass.
template <class Visit>
void for_each_link(const Topology& topology, Visit visit) {
  const auto visit_all = [&](const auto& links) {
    for (const auto& link : links) {
      if (topology.masses[link.atoms[0]] == 0 || topology.masses[link.atoms[1]] == 0) continue;
      visit(link.atoms[0], link.atoms[1], link.length);
      visit(link.atoms[1], link.atoms[0], link.length);
    }
  };
  visit_all(topology.bonds);
  visit_all(topology.constraints);
}

}  // namespace lanewise::detail
