/// @file
/// Moving the atoms of a ForceField, once their forces have been summed.
#pragma once

#include <lanewise/Dynamics/groups.hpp>
#include <lanewise/Dynamics/step_control.hpp>
#include <lanewise/Forces/molecular/atoms.hpp>

namespace lanewise::detail {

struct MolecularState {
  StepControl* control;
  int* gates;  ///< of the cycle's steps
  MolecularAtoms atoms;
  Vec3d* velocities;  ///< half a step before the positions
  const Group* groups;
  int group_count;
  const GroupShape* shapes;
  Integrator integrator;
  MoveLimits limits;
};

/// What a measurement writes, besides the kinetic energy.
struct Readout {
  Vec3d* forces = nullptr;
  Vec3d* velocities = nullptr;  ///< at the instant of the positions
  bool steps_back = false;      ///< the stored velocities are those of this instant, and go back half a step
};

/// Atoms of one molecule, whose centre a barostat scales.
struct alignas(16) Anchors {
  int atoms[4];

  /// For a molecule that stays where it is.
  static constexpr Anchors none() { return {{-1, -1, -1, -1}}; }
};

template <Platform P>
struct MolecularKernels {
  /// Takes the forces, and moves the atoms.
  static void take_step(Stream& stream, const MolecularState& state, int place_in_cycle, int cycle_steps);
  /// Takes the forces, and sums the kinetic energy.
  static void measure(Stream& stream, const MolecularState& state, const Readout& readout, TotalSums* sums);
  /// Moves each molecule from `before`, so that its distance from `fixed_point` grows by this part of itself.
  static void scale(Stream& stream, const MolecularAtoms& atoms, const Vec3d* before, const Anchors* anchors,
                    Vec3d fixed_point, double growth);
};

}  // namespace lanewise::detail
