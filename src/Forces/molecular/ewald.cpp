#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/molecular/ewald.hpp>

namespace lanewise::detail {
namespace {

/// The first even size from `least` on that has only the small factors at which transforms are quick.
int smooth_size(int least) {
  for (int size = round_up(least, 2);; size += 2) {
    int rest = size;
    for (const int factor : {2, 3, 5, 7}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

}  // namespace

EwaldSettings EwaldSettings::choose(const Cell& cell, double cutoff, double tolerance) {
  // The estimates of both errors are those in OpenMM's manual, aimed a little lower. A higher order spares a tight
  // tolerance an enormous mesh.
  const double aim = 0.75 * tolerance;
  constexpr double tight = 2e-5;
  EwaldSettings settings{std::sqrt(-std::log(2 * aim)) / cutoff, tolerance < tight ? high_order : usual_order};
  settings.spacing =
      (settings.order == usual_order ? 1.5 : 1.25) * std::pow(aim, 1.0 / settings.order) / settings.splitting;
  settings.mesh = settings.mesh_for(cell);
  return settings;
}

FftSize EwaldSettings::mesh_for(const Cell& cell) const {
  FftSize size{};
  double points = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted = larger<double>(std::ceil(length(cell.vectors[2 - axis]) / spacing), order + 1);
    points *= wanted;
    if (!(points < 1 << 30))
      throw InvalidInput{"the Ewald mesh would have more than 2^30 points: raise the tolerance or the cutoff"};
    size[axis] = smooth_size(static_cast<int>(wanted));
  }
  return size;
}

/// Interpolates at Chebyshev's nodes.
SmoothCoulomb<float> SmoothCoulomb<float>::within(double cutoff, double splitting) {
  using Powers = std::array<double, terms>;
  const int force_terms = splitting * cutoff < 2.8 ? short_terms : terms;
  Powers energies{};
  Powers forces{};
  Powers earlier{};
  Powers polynomial{1};  // Chebyshev's, of this degree
  for (int degree = 0; degree < terms; ++degree) {
    for (int node = 0; node < terms; ++node) {
      const double angle = std::numbers::pi * (node + 0.5) / terms;
      const RadialValue<double> value = smooth_coulomb(splitting, (std::cos(angle) + 1) / 2 * cutoff * cutoff);
      const double weight = std::cos(degree * angle) * (degree == 0 ? 1 : 2) / terms;
      for (int power = 0; power < terms; ++power) {
        energies[power] += weight * value.energy * polynomial[power];
        if (degree < force_terms) forces[power] += weight * value.force_over_distance * polynomial[power];
      }
    }
    Powers next{};
    for (int power = 0; power < terms; ++power)
      next[power] = (power > 0 ? (degree == 0 ? 1 : 2) * polynomial[power - 1] : 0) - earlier[power];
    earlier = polynomial;
    polynomial = next;
  }
  SmoothCoulomb fit{static_cast<float>(2 / (cutoff * cutoff))};
  for (int power = 0; power < terms; ++power) {
    fit.energy[power] = static_cast<float>(energies[power]);
    fit.force[power] = static_cast<float>(forces[power]);
  }
  return fit;
}

}  // namespace lanewise::detail
