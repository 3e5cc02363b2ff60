/// @file
/// How the Coulomb sum is split between pairs and a mesh, and the pairs' part of it.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include <lanewise/Accelerator/fft.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Constants/units.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::detail {

struct EwaldSettings {
  static constexpr int usual_order = 5;
  static constexpr int high_order = 8;

  double splitting = 0;     ///< pairs interact by erfc(splitting r) / r; 0 without a mesh
  int order = usual_order;  ///< of the splines
  /// Along the cell's vectors from the last to the first, along which sorted atoms follow each other.
  FftSize mesh{};
  double spacing = 0;  ///< the widest that meets the tolerance

  /// @throws InvalidInput if the mesh would be too large.
  static EwaldSettings choose(const Cell& cell, double cutoff, double tolerance);
  [[nodiscard]] FftSize mesh_for(const Cell& cell) const;
};

/// A function of distance, and its -u'(r) / r.
template <class Real>
struct RadialValue {
  Real energy;
  Real force_over_distance;
};

/// erf(splitting r) / r: what the mesh counts of a pair of unit charges.
template <class Real>
LANEWISE_HOST_DEVICE RadialValue<Real> smooth_coulomb(Real splitting, Real square) {
  const Real peak = splitting * static_cast<Real>(2 * std::numbers::inv_sqrtpi);
  const Real x = splitting * splitting * square;
  if (x < static_cast<Real>(sizeof(Real) == 4 ? 0.03 : 1e-4)) {  // a series, where the terms below would cancel
    return {peak * (1 - x * (Real{1} / 3 - x * (Real{1} / 10 - x / 42))),
            peak * splitting * splitting * (Real{2} / 3 - x * (Real{2} / 5 - x * (Real{1} / 7 - x / 27)))};
  }
  const Real inverse = inverse_sqrt(square);
  const Real energy = std::erf(splitting * square * inverse) * inverse;
  return {energy, (energy - peak * std::exp(-x)) * inverse * inverse};
}

/// smooth_coulomb() within the cutoff.
template <class Real>
struct SmoothCoulomb {
  Real splitting;

  static SmoothCoulomb within(double /*cutoff*/, double splitting) { return {splitting}; }

  template <bool Short>
  [[nodiscard]] LANEWISE_HOST_DEVICE RadialValue<Real> at(Real square) const {
    return smooth_coulomb(splitting, square);
  }
};

/// In single precision, polynomials in the square distance give it without a branch or a special function.
template <>
struct SmoothCoulomb<float> {
  static constexpr int terms = 14;
  /// These do for the force at usual tolerances, with a fiftieth of the error that the cutoff makes.
  static constexpr int short_terms = 9;

  float per_square;  ///< maps the cutoff to 2
  float energy[terms];
  float force[terms];

  static SmoothCoulomb within(double cutoff, double splitting);

  [[nodiscard]] bool is_short() const { return force[short_terms] == 0; }

  /// `Short` gives the force alone, and needs is_short().
  template <bool Short>
  [[nodiscard]] LANEWISE_HOST_DEVICE RadialValue<float> at(float square) const {
    constexpr int last = (Short ? short_terms : terms) - 1;
    const float x = square * per_square - 1;
    RadialValue<float> value{energy[last], force[last]};
    LANEWISE_UNROLL_ANYWHERE
    for (int power = last - 1; power >= 0; --power)
      value = {value.energy * x + energy[power], value.force_over_distance * x + force[power]};
    return value;
  }
};

}  // namespace lanewise::detail
