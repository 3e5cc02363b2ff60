/// @file
/// The atoms that a simulation starts from.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <lanewise/Constants/units.hpp>
#include <lanewise/Forces/topology.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

/// The most atoms in a simulation.
inline constexpr std::int64_t max_atoms = std::int64_t{1} << 28;

/// Atoms in a cell, in host memory.
struct System {
  Cell cell;
  std::vector<Vec3d> positions;
  std::vector<Vec3d> velocities;  ///< one for each atom, or none for atoms at rest
  std::vector<int> types;         ///< each atom's species
  std::vector<double> masses;     ///< one for each species

  /// @throws InvalidInput naming the first atom or value that is out of range.
  void validate() const;
};

/// Where the atoms of a Topology are, in Angstrom and Angstrom/fs.
struct Coordinates {
  Cell cell;
  std::vector<Vec3d> positions;
  std::vector<Vec3d> velocities;  ///< one for each atom, or none for atoms at rest
};

/// A cubic crystal structure.
enum class Lattice { simple_cubic, body_centered, face_centered };

/// A periodic crystal of `cells` unit cells with `density` atoms per volume: one species of mass 1, at rest.
/// @throws InvalidInput if a value is not positive or there would be more than max_atoms.
System make_lattice(Lattice lattice, std::array<std::int64_t, 3> cells, double density);

/// Deals the species out at random, in numbers as near as possible to the relative `fractions`.
void assign_types(System& system, std::span<const double> fractions, std::uint64_t seed);

/// Draws Maxwell-Boltzmann velocities without net momentum, scaled to exactly `temperature`
/// over 3N - 3 degrees of freedom.
void draw_velocities(System& system, double temperature, const constants::UnitSystem& units, std::uint64_t seed);

/// Draws Maxwell-Boltzmann velocities without net momentum. A Simulation then removes what the constraints forbid.
void draw_velocities(Coordinates& coordinates, const Topology& topology, double temperature, std::uint64_t seed);

}  // namespace lanewise
