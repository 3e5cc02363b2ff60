/// @file
/// One atom's step: leapfrog, with a Langevin thermostat in the middle of the drift.
#pragma once

#include <lanewise/Dynamics/random.hpp>

namespace lanewise {

/// What the integrator needs of a species.
struct Inertia {
  double mass;           ///< in energy per square speed
  double kick;           ///< the velocity that a unit force adds in a step
  double thermal_speed;  ///< the spread of the velocity that the thermostat adds in a step
};

/// The stored velocity is that of half a step before the position.
struct Integrator {
  double time_step;
  double retained;  ///< the part of the velocity that the thermostat leaves; 1 without one
  std::uint64_t seed;

  /// Thermalises a velocity that has had its kick, and returns the displacement. `id()` fetches the atom's number in
  /// the System.
  template <class Id>
  LANEWISE_HOST_DEVICE Vec3d drift(Vec3d& velocity, const Inertia& inertia, Id id, std::int64_t step) const {
    if (retained == 1) return time_step * velocity;
    const Vec3d before = velocity;
    velocity = retained * velocity +
               inertia.thermal_speed * normals(draw(seed, RandomUse::thermostat, id(), step)).template as<double>();
    return 0.5 * time_step * (before + velocity);
  }

  /// What to add to the stored velocity for the velocity at the instant of the position.
  LANEWISE_HOST_DEVICE static Vec3d half_kick(Vec3d force, const Inertia& inertia) {
    return 0.5 * inertia.kick * force;
  }
};

}  // namespace lanewise
