/// @file
/// A molecular force field: a topology, and how its long-range terms are evaluated.
#pragma once

#include <vector>

#include <lanewise/Accelerator/vec3.hpp>
#include <lanewise/Forces/topology.hpp>

namespace lanewise {

/// u = stiffness |r - position|^2
struct Restraint {
  int atom;
  Vec3d position;
  double stiffness;
};

/// In a periodic cell, Lennard-Jones terms are truncated at the cutoff, and smooth particle-mesh Ewald gives the
/// Coulomb sum. Where no axis is periodic, all pairs interact. A cell that is periodic on one or two axes is refused.
struct ForceField {
  Topology topology;
  double cutoff = 9;
  /// Sets the splitting and the mesh, so that the relative error of the forces is about this. From 1e-9 to 1e-2;
  /// mixed precision gets no further than 1e-6.
  double ewald_tolerance = 5e-4;
  /// Whether a barostat feels the Lennard-Jones pairs beyond the cutoff.
  bool dispersion_correction = true;
  std::vector<Restraint> restraints = {};
};

/// The potential energy by term.
struct EnergyTerms {
  double bond = 0;
  double angle = 0;
  double dihedral = 0;
  double cmap = 0;
  double lj14 = 0;
  double coulomb14 = 0;
  double lj = 0;
  double coulomb = 0;  ///< in a periodic cell, the whole Ewald sum with its neutralising background
  double restraint = 0;
  /// The Lennard-Jones pairs beyond the cutoff in a uniform fluid, if the force field asks for them. Not in total().
  double dispersion_correction = 0;

  [[nodiscard]] double total() const {
    return bond + angle + dihedral + cmap + lj14 + coulomb14 + lj + coulomb + restraint;
  }
};

}  // namespace lanewise
