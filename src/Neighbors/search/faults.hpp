/// @file
/// Bad input that kernels find, for the host to put into words. All zeros means that they found none.
#pragma once

#include <climits>
#include <string>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::detail {

/// The lowest index at which something was wrong.
class FirstFault {
 public:
  LANEWISE_HOST_DEVICE void report(int index) { atomic_max(&countdown_, INT_MAX - index); }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool found() const { return countdown_ != 0; }
  [[nodiscard]] int index() const { return INT_MAX - countdown_; }

 private:
  int countdown_ = 0;
};

enum class AtomFault { not_finite, too_far, bad_type };
/// A system is `crowded` if it has more atoms than the way of binning that the host chose can take.
enum class GridFault { none, bad_offsets, singular_cell, too_many_images, too_many_pairs, crowded };

/// Why a position that Grid::locate() refuses has no place.
LANEWISE_HOST_DEVICE AtomFault fault_of(Vec3d position) {
  return std::isfinite(position.x) && std::isfinite(position.y) && std::isfinite(position.z) ? AtomFault::too_far
                                                                                             : AtomFault::not_finite;
}

std::string describe(AtomFault fault);
std::string describe(GridFault fault);

/// The fault at the lowest index, among up to eight kinds.
template <class Kind>
class Faults {
 public:
  LANEWISE_HOST_DEVICE void report(Kind kind, int index) {
    atomic_max(&countdown_, ~(static_cast<unsigned>(index) << kind_bits | static_cast<unsigned>(kind)));
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool found() const { return countdown_ != 0; }

  /// Says which `noun`, such as "atom", has what wrong with it.
  [[nodiscard]] std::string message(const std::string& noun) const {
    return noun + " " + std::to_string(~countdown_ >> kind_bits) + describe(kind());
  }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(~countdown_ % (1 << kind_bits)); }

 private:
  static constexpr int kind_bits = 3;
  unsigned countdown_ = 0;
};

using AtomFaults = Faults<AtomFault>;
using GridFaults = Faults<GridFault>;

}  // namespace lanewise::detail
