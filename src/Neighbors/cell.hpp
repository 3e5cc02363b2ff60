/// @file
/// The periodic cell.
#pragma once

#include <array>
#include <cmath>

#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise {

/// Three lattice vectors of any shape and handedness. The vector of an open axis has no effect and may be zero.
struct Cell {
  std::array<Vec3d, 3> vectors{};
  std::array<bool, 3> periodic{};

  /// A box that is periodic on all axes.
  static Cell orthorhombic(Vec3d edges) {
    return {{{{edges.x, 0, 0}, {0, edges.y, 0}, {0, 0, edges.z}}}, {true, true, true}};
  }

  [[nodiscard]] bool fully_periodic() const { return periodic[0] && periodic[1] && periodic[2]; }

  /// The volume that the three vectors span.
  [[nodiscard]] double volume() const;

  /// @throws InvalidInput if a periodic vector is zero or not finite, or the periodic vectors are linearly dependent.
  void validate() const;
};

namespace detail {

/// The length, area or volume that the periodic vectors span, in units of `unit`.
LANEWISE_HOST_DEVICE double periodic_content(const Cell& cell, double unit) {
  Vec3d spanned{1, 0, 0};
  int dimensions = 0;
  LANEWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (!cell.periodic[axis]) continue;
    const Vec3d vector = (1 / unit) * cell.vectors[axis];
    spanned = dimensions == 0 ? vector : (dimensions == 1 ? cross(spanned, vector) : Vec3d{dot(spanned, vector), 0, 0});
    ++dimensions;
  }
  return length(spanned);
}

/// Rows whose products with a position are its fractions of the vectors of a fully periodic cell.
LANEWISE_HOST_DEVICE Mat3<double> reciprocal_vectors(Vec3d a, Vec3d b, Vec3d c) {
  const double scale = 1 / dot(a, cross(b, c));
  return {scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)};
}

inline Mat3<double> reciprocal_vectors(const Cell& cell) {
  return reciprocal_vectors(cell.vectors[0], cell.vectors[1], cell.vectors[2]);
}

/// Whether the periodic vectors are finite and linearly independent beyond rounding.
LANEWISE_HOST_DEVICE bool is_regular(Cell cell) {
  LANEWISE_UNROLL
  for (Vec3d& vector : cell.vectors) vector = (1 / length(vector)) * vector;
  constexpr double rounding = 1e-12;
  return periodic_content(cell, 1) > rounding;
}

}  // namespace detail
}  // namespace lanewise
