/// @file
/// The periodic cell.
#pragma once

#include <array>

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

}  // namespace lanewise
