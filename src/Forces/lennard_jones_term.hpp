/// @file
/// The Lennard-Jones interaction of one pair, for every platform.
#pragma once

#include <vector>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Forces/lennard_jones.hpp>

namespace lanewise {

/// What a pair at distance r contributes.
template <class Real>
struct PairValue {
  Real force_over_distance;  ///< -u'(r) / r
  Real energy;
};

/// The coefficients for one pair of species. Every CutoffForm is the plain potential less a straight line.
template <class Real>
struct alignas(16) LennardJonesTerm {
  Real sigma_square;
  Real epsilon;
  Real force_shift;
  Real energy_shift;

  static LennardJonesTerm of(LennardJonesParameters parameters, double cutoff, CutoffForm form) {
    const LennardJonesTerm<double> plain{parameters.sigma * parameters.sigma, parameters.epsilon, 0, 0};
    const PairValue<double> edge = plain(cutoff * cutoff);
    const double force = form == CutoffForm::force_shifted ? edge.force_over_distance * cutoff : 0;
    const double energy = form == CutoffForm::truncated ? 0 : edge.energy + force * cutoff;
    return {static_cast<Real>(plain.sigma_square), static_cast<Real>(plain.epsilon), static_cast<Real>(force),
            static_cast<Real>(energy)};
  }

  LANEWISE_HOST_DEVICE PairValue<Real> operator()(Real distance_square) const {
    const Real inverse = inverse_sqrt(distance_square);
    const Real second = sigma_square * inverse * inverse;
    const Real sixth = second * second * second;
    return {(sixth * (48 * epsilon * sixth - 24 * epsilon) * inverse - force_shift) * inverse,
            4 * epsilon * sixth * (sixth - 1) - energy_shift + force_shift * distance_square * inverse};
  }
};

/// The terms of all pairs of species, as a square matrix.
template <class Real>
std::vector<LennardJonesTerm<Real>> term_table(const LennardJones& potential) {
  std::vector<LennardJonesTerm<Real>> table;
  for (const LennardJonesParameters& pair : potential.table())
    table.push_back(LennardJonesTerm<Real>::of(pair, potential.cutoff, potential.form));
  return table;
}

/// The terms of a single species, which cost a kernel no loads.
template <class Real>
struct UniformTerms {
  LennardJonesTerm<Real> term;
  LANEWISE_HOST_DEVICE LennardJonesTerm<Real> between(int /*first*/, int /*second*/) const { return term; }
};

/// A term_table() in device memory.
template <class Real>
struct MixedTerms {
  const LennardJonesTerm<Real>* table;
  int species;
  LANEWISE_HOST_DEVICE LennardJonesTerm<Real> between(int first, int second) const {
    return table[first * species + second];
  }
};

}  // namespace lanewise
