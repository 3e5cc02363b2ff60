/// @file
/// The bicubic spline through a CmapGrid.
#pragma once

#include <numbers>
#include <vector>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Forces/topology.hpp>

namespace lanewise::detail {

/// The energy at a point of a grid, and its derivatives by steps of the grid.
struct CmapKnot {
  double value, by_phi, by_psi, by_both;
};

/// The knots of a grid, in the order of its energies. The derivatives are those of periodic cubic splines.
std::vector<CmapKnot> cmap_knots(const CmapGrid& grid);

/// The energy at two angles, and its derivatives by them.
LANEWISE_HOST_DEVICE CmapKnot interpolate(const CmapKnot* knots, int size, double phi, double psi) {
  /// Hermite's cubics for the two ends of a step: the weights of their values and slopes, and the derivatives of those.
  struct Step {
    int point;
    double value[2], slope[2], value_rate[2], slope_rate[2];
  };
  const double per_radian = size / (2 * std::numbers::pi);
  const auto step_of = [&](double angle) {
    const double scaled = (angle + std::numbers::pi) * per_radian;
    const int point = smaller(larger(static_cast<int>(scaled), 0), size - 1);
    const double t = scaled - point;
    const double rise = t * t * (3 - 2 * t);
    const double rate = 6 * t * (1 - t);
    return Step{point,
                {1 - rise, rise},
                {t * (1 - t) * (1 - t), t * t * (t - 1)},
                {-rate, rate},
                {(1 - t) * (1 - 3 * t), t * (3 * t - 2)}};
  };
  const Step a = step_of(phi);
  const Step b = step_of(psi);
  CmapKnot found{};
  LANEWISE_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const int i = corner / 2;
    const int j = corner % 2;
    const CmapKnot knot = knots[(a.point + i) % size * size + (b.point + j) % size];
    const auto blend = [&](double a_value, double a_slope, double b_value, double b_slope) {
      return a_value * (b_value * knot.value + b_slope * knot.by_psi) +
             a_slope * (b_value * knot.by_phi + b_slope * knot.by_both);
    };
    found.value += blend(a.value[i], a.slope[i], b.value[j], b.slope[j]);
    found.by_phi += per_radian * blend(a.value_rate[i], a.slope_rate[i], b.value[j], b.slope[j]);
    found.by_psi += per_radian * blend(a.value[i], a.slope[i], b.value_rate[j], b.slope_rate[j]);
  }
  return found;
}

}  // namespace lanewise::detail
