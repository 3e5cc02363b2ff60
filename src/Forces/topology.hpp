/// @file
/// The atoms of a molecular system and the terms between them, in host memory.
///
/// Units are those of constants::real_units, with charges in units of e and angles in radians. Atoms count from 0.
#pragma once

#include <array>
#include <vector>

namespace lanewise {

/// u = stiffness (r - length)^2
struct Bond {
  std::array<int, 2> atoms;
  double stiffness;
  double length;
};

/// u = stiffness (theta - angle)^2, with the vertex at the second atom.
struct Angle {
  std::array<int, 3> atoms;
  double stiffness;
  double angle;
};

/// u = barrier (1 + cos(periodicity phi - phase)), proper or improper.
struct Dihedral {
  std::array<int, 4> atoms;
  int periodicity;
  double barrier;
  double phase;
};

/// Energies over two dihedral angles, between which a periodic bicubic spline interpolates.
struct CmapGrid {
  int size;                      ///< points along each angle, from -pi on
  std::vector<double> energies;  ///< entry `size * phi + psi`
};

/// A correction over phi, the dihedral of the first four atoms, and psi, that of the last four.
struct Cmap {
  std::array<int, 5> atoms;
  int grid;
};

/// A 1-4 pair: its plain Coulomb and Lennard-Jones terms times these factors. It is among the exclusions too.
struct ScaledPair {
  std::array<int, 2> atoms;
  double coulomb_scale;
  double lj_scale;
};

/// u = repulsion / r^12 - attraction / r^6
struct PairCoefficients {
  double repulsion;
  double attraction;
};

/// The massless point of a 4-site water, at O + weight (H1 - O) + weight (H2 - O).
struct VirtualSite {
  int site;
  std::array<int, 3> parents;  ///< O, H1, H2
  double weight;
};

/// A distance that dynamics holds fixed.
struct Constraint {
  std::array<int, 2> atoms;
  double length;
};

/// The most Lennard-Jones types in a topology.
inline constexpr int max_atom_types = 256;
/// The most atoms in a topology.
inline constexpr int max_topology_atoms = 1 << 24;

struct Topology {
  std::vector<double> masses;  ///< 0 for virtual sites alone
  std::vector<double> charges;
  std::vector<int> atomic_numbers;  ///< 0 where there is none
  std::vector<int> types;           ///< below `type_count`
  int type_count = 0;
  std::vector<PairCoefficients> lennard_jones;  ///< a symmetric square matrix by type

  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Dihedral> dihedrals;
  std::vector<CmapGrid> cmap_grids;
  std::vector<Cmap> cmaps;
  std::vector<ScaledPair> scaled_pairs;
  std::vector<std::array<int, 2>> exclusions;  ///< each pair once, in either order
  std::vector<VirtualSite> virtual_sites;
  /// Atoms that these join form a triangle, or a star of one to four around a centre. The parents of a virtual site are
  /// such a triangle, or in no constraint.
  std::vector<Constraint> constraints;

  [[nodiscard]] int atoms() const { return static_cast<int>(masses.size()); }

  /// @throws InvalidInput naming the first term that is out of range or not finite.
  void validate() const;
};

/// Which terms constrain() replaces.
enum class Constraints {
  none,
  water,           ///< rigid water
  hydrogen_bonds,  ///< rigid water, and every bond to hydrogen
};

/// Replaces bonds, and the angles of water, by constraints at their rest values.
void constrain(Topology& topology, Constraints which);

/// Gives each hydrogen outside water this mass, and takes the difference from the atom that it is bonded to.
/// @throws InvalidInput if that would leave an atom without mass.
void repartition_hydrogen_mass(Topology& topology, double hydrogen_mass);

/// A pair of atoms with the lower number first.
inline std::array<int, 2> ordered(std::array<int, 2> pair) {
  return pair[0] < pair[1] ? pair : std::array{pair[1], pair[0]};
}

}  // namespace lanewise
