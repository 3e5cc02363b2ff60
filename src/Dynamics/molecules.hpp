/// @file
/// A topology's molecules, on the host.
#pragma once

#include <vector>

#include <lanewise/Forces/topology.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::detail {

/// The sets of atoms that bonds, constraints and virtual sites join.
struct Molecules {
  std::vector<int> atoms;    ///< molecule after molecule, each atom after the one through which it was reached
  std::vector<int> parents;  ///< for each of those, that one; the first of a molecule is its own
  std::vector<int> starts;   ///< of each molecule among `atoms`, and the end

  explicit Molecules(const Topology& topology);

  [[nodiscard]] int count() const { return static_cast<int>(starts.size()) - 1; }

  /// Moves atoms by cell vectors to the images that they are joined to.
  void make_whole(const Cell& cell, std::vector<Vec3d>& positions) const;
};

}  // namespace lanewise::detail
