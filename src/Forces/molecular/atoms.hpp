/// @file
/// The atoms of a molecular system in device memory.
///
/// Positions keep the topology's order and are never wrapped, so the terms within a molecule know nothing of the cell.
/// The terms between molecules read sites: wrapped copies in the order of the neighbour list.
#pragma once

#include <lanewise/Forces/molecular/sums.hpp>

namespace lanewise::detail {

template <class Real>
struct alignas(16) ChargedSite {
  Vec3<Real> position;
  Real charge;
};

/// Where an atom's site is, since the last build of the list.
struct alignas(16) Placement {
  Vec3d offset;  ///< the position less the site's
  int sorted;
};

struct MolecularAtoms {
  int count;
  bool is_double;  ///< of the sites
  Vec3d* positions;
  Vec3d* list_positions;  ///< at the last build
  Placement* placements;
  void* sites;
  std::uint8_t* site_types;
  ForceSums forces;

  template <class Real>
  [[nodiscard]] LANEWISE_HOST_DEVICE ChargedSite<Real>* sites_as() const {
    return static_cast<ChargedSite<Real>*>(sites);
  }

  /// Stores an atom's position, and its site's.
  LANEWISE_HOST_DEVICE void move(int atom, const Placement& placement, Vec3d position) const {
    positions[atom] = position;
    if (is_double) {
      sites_as<double>()[placement.sorted].position = position - placement.offset;
    } else {
      sites_as<float>()[placement.sorted].position = (position - placement.offset).as<float>();
    }
  }
};

}  // namespace lanewise::detail
