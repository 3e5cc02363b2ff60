// Velocity Verlet with a Morse potential, in reduced units. Compiled once for each platform.
#include "simulate.hpp"

#include <numeric>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

using namespace lanewise;

namespace {

constexpr double cutoff = 2.5;
constexpr double time_step = 0.004;

/// A well of depth 1 at the distance 1.
struct Morse {
  static constexpr double stiffness = 5;
  double energy;
  double slope;

  LANEWISE_HOST_DEVICE explicit Morse(double distance) {
    const double decay = std::exp(stiffness * (1 - distance));
    energy = decay * (decay - 2);
    slope = 2 * stiffness * decay * (1 - decay);
  }
};

struct Atoms {
  Vec3d* positions;
  Vec3d* velocities;
  Vec3d* forces;
  double* energies;
};

struct KickAndDrift {
  Atoms atoms;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    atoms.velocities[atom] += time_step / 2 * atoms.forces[atom];
    atoms.positions[atom] += time_step * atoms.velocities[atom];
  }
};

struct ForceAndKick {
  Atoms atoms;
  NeighborView<double> list;
  double kick;
  double energy_at_cutoff;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    Vec3d force{};
    double energy = 0;
    list.for_each_neighbor(static_cast<int>(atom), [&](const Neighbor<double>& other) {
      if (other.distance >= cutoff) return;  // within the skin
      const Morse pair{other.distance};
      force += pair.slope / other.distance * other.vector;
      energy += (pair.energy - energy_at_cutoff) / 2;
    });
    const Vec3d velocity = atoms.velocities[atom] += kick * force;
    atoms.forces[atom] = force;
    atoms.energies[atom] = energy + dot(velocity, velocity) / 2;
  }
};

}  // namespace

template <Platform P>
std::vector<double> simulate(Stream& stream, const System& system, int steps) {
  const std::int64_t count = std::ssize(system.positions);
  Buffer<Vec3d> positions = upload(stream, system.positions);
  Buffer<Vec3d> velocities = upload(stream, system.velocities);
  Buffer<Vec3d> forces{stream, positions.size()};
  Buffer<double> energies{stream, positions.size()};
  const Atoms atoms{positions.data(), velocities.data(), forces.data(), energies.data()};

  NeighborList<double> list{stream, {.cutoff = cutoff, .skin = 0.3, .vectors = true, .distances = true}};
  std::vector<double> totals;
  for (int step = 0; step <= steps; ++step) {
    if (step > 0) for_each<P>(stream, count, KickAndDrift{atoms});
    const NeighborView<double> view = list.update(positions, system.cell);
    for_each<P>(stream, count, ForceAndKick{atoms, view, step > 0 ? time_step / 2 : 0, Morse{cutoff}.energy});
    if (step % 100 != 0) continue;
    const std::vector<double> each = download(stream, energies);
    totals.push_back(std::accumulate(each.begin(), each.end(), 0.0) / count);
  }
  return totals;
}

template std::vector<double> simulate<compiled_platform>(Stream&, const System&, int);
