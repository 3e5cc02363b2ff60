/// @file
/// The systems that the `neighbors` suite searches. Lengths are in angstrom.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::bench {

/// One system or a batch, with the atoms in random order and exact in float32.
struct Scene {
  std::vector<Cell> cells;
  std::vector<Vec3d> positions;
  std::vector<int> offsets = {0};  ///< where each system starts, and where the last one ends

  /// Appends a system.
  Scene& add(const Cell& cell, const std::vector<Vec3d>& atoms);
};

/// Uniform random atoms at 0.1 per cubic angstrom, in periodic cubes.
Scene gas(std::int64_t atoms, std::uint64_t seed, int systems = 1);

/// The same gas in a layer 30 angstrom thick, which is open along z.
Scene slab(std::int64_t atoms, std::uint64_t seed);

/// The same gas in a cube, open on every axis.
Scene cluster(std::int64_t atoms, std::uint64_t seed);

/// A face-centred crystal of the same density with thermal noise, in a supercell of its primitive cell.
Scene crystal(std::int64_t atoms, std::uint64_t seed);

/// The gas at a fiftieth of its density, so that an atom has about one neighbour.
Scene dilute(std::int64_t atoms, std::uint64_t seed);

/// Drops of the gas with 10 to 10,000 atoms, which may overlap and fill a hundredth of a periodic cube.
Scene droplets(std::int64_t atoms, std::uint64_t seed);

/// A batch of the gas, whose sizes are uniform in their logarithm from `fewest` to `most` atoms. The cells are skewed,
/// and a share of the systems is open.
Scene mixed_batch(std::int64_t atoms, std::uint64_t seed, int fewest, int most, double open_share);

/// Four copies of DHFR in water, unwrapped, if LANEWISE_REFERENCE_DATA names the folder with
/// `amber/dhfr_jac.inpcrd.gz`.
std::optional<Scene> protein(std::uint64_t seed);

}  // namespace lanewise::bench
