/// @file
/// The systems that the `neighbors` suite searches. Lengths are in angstrom.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::bench {

/// Systems of one size in one kind of cell, with their atoms in random order and exact in float32.
struct Scene {
  Cell cell;
  std::vector<Vec3d> positions;
  int systems = 1;
};

/// Uniform random atoms at 0.1 per cubic angstrom, in periodic cubes.
Scene gas(std::int64_t atoms, std::uint64_t seed, int systems = 1);

/// The same gas in a layer 30 angstrom thick, which is open along z.
Scene slab(std::int64_t atoms, std::uint64_t seed);

/// The same gas in a cube, open on every axis.
Scene cluster(std::int64_t atoms, std::uint64_t seed);

/// A face-centred crystal of the same density with thermal noise, in a supercell of its primitive cell.
Scene crystal(std::int64_t atoms, std::uint64_t seed);

/// Four copies of DHFR in water, unwrapped, if LANEWISE_REFERENCE_DATA names the folder with
/// `amber/dhfr_jac.inpcrd.gz`.
std::optional<Scene> protein(std::uint64_t seed);

}  // namespace lanewise::bench
