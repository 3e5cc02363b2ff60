/// @file
/// Lennard-Jones sums over all pairs and images, written without any of the library's geometry or terms.
#pragma once

#include <cmath>

#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::test {

struct Evaluation {
  double energy = 0;
  double virial = 0;
  std::vector<Vec3d> forces;
};

inline Evaluation brute_force(const System& system, const std::vector<Vec3d>& positions,
                              const LennardJones& potential) {
  const auto& vectors = system.cell.vectors;
  Vec3d reciprocal[3];
  Vec3i images{};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d normal = cross(vectors[(axis + 1) % 3], vectors[(axis + 2) % 3]);
    reciprocal[axis] = system.cell.periodic[axis] ? 1 / dot(normal, vectors[axis]) * normal : Vec3d{};
    images[axis] = static_cast<int>(std::lround(potential.cutoff * length(reciprocal[axis])));
  }
  Evaluation sums{.forces = std::vector<Vec3d>(positions.size())};
  const auto add = [&](std::size_t i, std::size_t j, Vec3d separation) {
    const double r = length(separation);
    if (r >= potential.cutoff || (i == j && r == 0)) return;
    const LennardJonesParameters pair = potential.between(system.types[i], system.types[j]);
    const auto energy = [&](double at) {
      return 4 * pair.epsilon * (std::pow(pair.sigma / at, 12) - std::pow(pair.sigma / at, 6));
    };
    const auto slope = [&](double at) {
      return -24 * pair.epsilon * (2 * std::pow(pair.sigma / at, 12) - std::pow(pair.sigma / at, 6)) / at;
    };
    const double slope_shift = potential.form == CutoffForm::force_shifted ? slope(potential.cutoff) : 0;
    const double shift = potential.form == CutoffForm::truncated ? 0 : energy(potential.cutoff);
    sums.energy += (energy(r) - shift - (r - potential.cutoff) * slope_shift) / 2;
    sums.virial -= r * (slope(r) - slope_shift) / 2;
    sums.forces[i] += (slope(r) - slope_shift) / r * separation;
  };
  for (std::size_t i = 0; i < positions.size(); ++i) {
    for (std::size_t j = 0; j < positions.size(); ++j) {
      Vec3d nearest = positions[j] - positions[i];
      for (int axis = 0; axis < 3; ++axis) nearest -= std::round(dot(nearest, reciprocal[axis])) * vectors[axis];
      for (double x = -images.x; x <= images.x; ++x) {
        for (double y = -images.y; y <= images.y; ++y) {
          for (double z = -images.z; z <= images.z; ++z)
            add(i, j, nearest + x * vectors[0] + y * vectors[1] + z * vectors[2]);
        }
      }
    }
  }
  return sums;
}

inline double relative_rms(const std::vector<Vec3d>& found, const std::vector<Vec3d>& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += dot(found.at(i) - expected[i], found[i] - expected[i]);
    size += dot(expected[i], expected[i]);
  }
  return std::sqrt(error / size);
}

/// A face-centred crystal in reduced units, at a temperature that melts it.
inline System hot_crystal(std::array<std::int64_t, 3> cells, double density = 0.8442, double temperature = 1.44) {
  System system = make_lattice(Lattice::face_centered, cells, density);
  draw_velocities(system, temperature, constants::reduced_units, 11);
  return system;
}

inline LennardJones plain_potential(double cutoff = 2.5, CutoffForm form = CutoffForm::shifted) {
  return {.species = {{}}, .cutoff = cutoff, .form = form};
}

}  // namespace lanewise::test
