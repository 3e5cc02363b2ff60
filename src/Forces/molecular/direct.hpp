/// @file
/// Lennard-Jones and Coulomb terms between the pairs of a ClusterList.
#pragma once

#include <lanewise/Forces/molecular/atoms.hpp>
#include <lanewise/Forces/molecular/ewald.hpp>
#include <lanewise/Neighbors/cluster_list.hpp>

namespace lanewise::detail {

/// 12 and 6 times the coefficients of a pair of types, as the force needs them.
template <class Real>
struct alignas(2 * sizeof(Real)) ForceCoefficients {
  Real repulsion;
  Real attraction;
};

template <class Real>
struct PairEnergies {
  Real lj;
  Real coulomb;
  Real force_over_distance;
};

/// One pair. `charges` is their product times Coulomb's constant, and `smooth` what the mesh counts of them.
template <class Real>
LANEWISE_HOST_DEVICE PairEnergies<Real> pair_term(Real square, ForceCoefficients<Real> lj, Real charges,
                                                  RadialValue<Real> smooth) {
  const Real inverse = inverse_sqrt(square);
  const Real second = inverse * inverse;
  const Real sixth = second * second * second;
  return {sixth * (lj.repulsion * sixth * (Real{1} / 12) - lj.attraction * (Real{1} / 6)),
          charges * (inverse - smooth.energy),
          (sixth * (lj.repulsion * sixth - lj.attraction) + charges * inverse) * second -
              charges * smooth.force_over_distance};
}

template <class Real>
struct DirectJob {
  ClusterView list;
  MolecularAtoms atoms;
  const ForceCoefficients<Real>* coefficients;  ///< a square matrix by type
  int types;
  Real cutoff_square;
  SmoothCoulomb<Real> smooth;
  FixedWord* thread_forces;  ///< on the CPU: cleared force sums for each of `cpu_teams` threads

  /// Zeros unless the pair is `listed` and within the cutoff.
  template <bool Short>
  [[nodiscard]] LANEWISE_HOST_DEVICE PairEnergies<Real> pair(Real square, ForceCoefficients<Real> lj, Real charges,
                                                             bool listed) const {
    const PairEnergies<Real> found = pair_term(square, lj, charges, smooth.template at<Short>(square));
    const bool interacts = listed & (square < cutoff_square);
    return {interacts ? found.lj : 0, interacts ? found.coulomb : 0, interacts ? found.force_over_distance : 0};
  }
};

/// The CPU threads that share the tiles.
inline int cpu_teams(const Device& device) {
  return device.platform == Platform::cpu ? smaller(device.multiprocessors, 64) : 0;
}

/// Queues adding the forces, and with `sums`, the energies.
template <Platform P, class Real>
void add_direct_terms(Stream& stream, const DirectJob<Real>& job, TotalSums* sums);

}  // namespace lanewise::detail
