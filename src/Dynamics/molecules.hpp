/// @file
/// A topology's molecules and constraints on the host, for setting up and minimising.
#pragma once

#include <functional>

#include <lanewise/Dynamics/groups.hpp>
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

/// Calls `body(begin, end)` on the host's threads for pieces of [0, count) that are `host_grain` long.
inline constexpr int host_grain = 1024;
void in_host_ranges(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body);

/// Adds `moves` to the positions, corrected so that the constraints hold, and places the virtual sites. All atoms weigh
/// the same here. Returns an atom whose constraints could not be met, or -1.
int move_within_constraints(const Groups& groups, std::vector<Vec3d>& positions, const std::vector<Vec3d>& moves);

/// Removes from forces what the constraints bear, with all atoms weighing the same.
void project_forces(const Groups& groups, const std::vector<Vec3d>& positions, std::vector<Vec3d>& forces);

}  // namespace lanewise::detail
