#include <cmath>
#include <string>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

double Cell::volume() const { return std::abs(dot(vectors[0], cross(vectors[1], vectors[2]))); }

void Cell::validate() const {
  constexpr std::array ordinals{"first", "second", "third"};
  std::vector<Vec3d> directions;
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) continue;
    const double length = std::sqrt(dot(vectors[axis], vectors[axis]));
    const std::string ordinal = ordinals[axis];
    if (!std::isfinite(length)) throw InvalidInput{"the " + ordinal + " cell vector is not finite"};
    if (length == 0) throw InvalidInput{"singular cell: zero vector on a periodic axis (the " + ordinal + ")"};
    directions.push_back((1 / length) * vectors[axis]);
  }
  if (directions.size() < 2) return;
  const Vec3d normal = cross(directions[0], directions[1]);
  const double sine = directions.size() == 2 ? std::sqrt(dot(normal, normal)) : std::abs(dot(normal, directions[2]));
  constexpr double rounding = 1e-12;
  if (sine < rounding) throw InvalidInput{"singular cell: the periodic vectors are linearly dependent"};
}

}  // namespace lanewise
