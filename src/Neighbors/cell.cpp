#include <cmath>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

double Cell::volume() const { return std::abs(dot(vectors[0], cross(vectors[1], vectors[2]))); }

void Cell::validate() const {
  if (detail::is_regular(*this)) return;
  constexpr std::array ordinals{"first", "second", "third"};
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) continue;
    const std::string ordinal = ordinals[axis];
    if (!std::isfinite(length(vectors[axis]))) throw InvalidInput{"the " + ordinal + " cell vector is not finite"};
    if (length(vectors[axis]) == 0)
      throw InvalidInput{"singular cell: zero vector on a periodic axis (the " + ordinal + ")"};
  }
  throw InvalidInput{"singular cell: the periodic vectors are linearly dependent"};
}

}  // namespace lanewise
