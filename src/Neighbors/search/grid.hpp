/// @file
/// The space that a search works in.
///
/// Any lattice has a rectangular unit cell, the brick, in the frame where its vectors form a triangular matrix. Atoms
/// are wrapped into the brick and binned in columns along x. An open axis gets a long period of its own, so that no
/// bounding box is needed. Lengths are floats in units of the reach: the cutoff plus a margin for their rounding.
#pragma once

#include <cmath>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Neighbors/search/shift_code.hpp>

namespace lanewise::detail {

/// Where a position lies in the brick.
struct Located {
  Vec3f local;
  Vec3i wrap;  ///< the cell vectors, as the user gave them, that were taken off
  bool valid;  ///< false if the position is not finite or the wrap too large
};

/// The bins of one system, and all that the inner loops need.
struct alignas(16) GridShape {
  Mat3<float> brick;  ///< lower triangular
  Vec3i bins;
  Vec3f bin_width;
  Vec3f inverse_width;
  Vec3f inverse_bins;
  Vec3i image_codes;  ///< the ShiftCode of each brick vector
  /// Bin (x, y, z) is entry (x + y * stride_y + z * stride_z) & table_mask of the system's table. In a space that is
  /// mostly empty the table is smaller than the grid, and distant bins share an entry.
  unsigned stride_y, stride_z, table_mask;
  int table_size;
  int first_entry;  ///< of the table, among those of the batch
  int first_atom, atoms;
  float scan_radius;  ///< 1, and room for the rounding of bin ranges
  float score_scale;  ///< of a Probe: 2 over the most that rounding can change a square distance
  int open_fields;    ///< the bits of a ShiftCode that belong to open axes
  bool unbinned;      ///< there is one bin, the atoms keep their order, and the system has no table

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3i bin_of(Vec3f local) const {
    const auto on = [](float scaled, int count) { return smaller(larger(static_cast<int>(scaled), 0), count - 1); };
    return {on(local.x * inverse_width.x, bins.x), on(local.y * inverse_width.y, bins.y),
            on(local.z * inverse_width.z, bins.z)};
  }

  /// The columns, if each has a stretch of the table to itself.
  [[nodiscard]] LANEWISE_HOST_DEVICE int separate_columns() const { return table_mask == ~0U ? bins.y * bins.z : 0; }

  /// The entry in the system's table.
  [[nodiscard]] LANEWISE_HOST_DEVICE int entry_of(Vec3i bin) const {
    return static_cast<int>((bin.x + bin.y * stride_y + bin.z * stride_z) & table_mask);
  }
};

/// A GridShape, and what places atoms in it.
struct Grid : GridShape {
  /// The most cells that an atom may lie from the origin. Up to here, float64 places it within the margin.
  static constexpr double max_wrap = 1 << 28;

  Mat3<double> frame;  ///< rows: the brick's axes over the reach
  Mat3<double> exact_brick;
  Vec3d inverse_edges;
  Vec3d origin;          ///< where the user's origin lies in the brick
  Mat3<double> to_user;  ///< integers: each brick vector in the user's vectors
  Mat3<double> cell;     ///< the user's vectors, zero on open axes

  /// Every product is an explicit multiply-add, so that all callers get the same bits.
  [[nodiscard]] LANEWISE_HOST_DEVICE Located locate(Vec3d position) const {
    const auto along = [](Vec3d a, Vec3d b, double start) {
      return std::fma(a.x, b.x, std::fma(a.y, b.y, std::fma(a.z, b.z, start)));
    };
    const auto& [a, b, c] = exact_brick;
    Vec3d local{along(frame.x, position, origin.x), along(frame.y, position, origin.y),
                along(frame.z, position, origin.z)};
    Vec3d cells{};
    cells.z = std::floor(local.z * inverse_edges.z);
    local.z = std::fma(-cells.z, c.z, local.z);
    local.y = std::fma(-cells.z, c.y, local.y);
    cells.y = std::floor(local.y * inverse_edges.y);
    local.y = std::fma(-cells.y, b.y, local.y);
    local.x = std::fma(-cells.y, b.x, std::fma(-cells.z, c.x, local.x));
    cells.x = std::floor(local.x * inverse_edges.x);
    local.x = std::fma(-cells.x, a.x, local.x);
    const Vec3d wrap = to_user.combine(cells);
    const bool valid = std::abs(wrap.x) <= max_wrap && std::abs(wrap.y) <= max_wrap && std::abs(wrap.z) <= max_wrap;
    if (!valid) return {};
    return {local.as<float>(), wrap.as<int>(), true};
  }
};

/// The entries that the tables of `systems` systems with `atoms` atoms in all take at most.
LANEWISE_HOST_DEVICE constexpr int table_entries(int atoms, int systems) { return 2 * atoms + 2 * systems; }

}  // namespace lanewise::detail
