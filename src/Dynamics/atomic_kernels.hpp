/// @file
/// The kernels that move Lennard-Jones atoms.
#pragma once

#include <variant>

#include <lanewise/Dynamics/integrator.hpp>
#include <lanewise/Dynamics/step_control.hpp>
#include <lanewise/Forces/pair_pass.hpp>
#include <lanewise/Neighbors/pair_geometry.hpp>

namespace lanewise::detail {

/// Who an atom is, and the cell vectors that wrapping has taken off its position.
struct alignas(16) AtomLabel {
  Vec3i wraps;
  int id;
};

/// The atoms in the list's order.
struct AtomArrays {
  Vec3d* positions;
  Vec3d* velocities;
  AtomLabel* labels;
};

struct EnergySums {
  double potential;
  double virial;
  double kinetic;

  LANEWISE_HOST_DEVICE EnergySums operator+(const EnergySums& other) const {
    return {potential + other.potential, virial + other.virial, kinetic + other.kinetic};
  }
};

/// Every combination that a step kernel is compiled for.
using AnyPairField =
    std::variant<PairField<WrappedGeometry, UniformTerms<float>>, PairField<WrappedGeometry, MixedTerms<float>>,
                 PairField<ImageGeometry<float>, MixedTerms<float>>,
                 PairField<ImageGeometry<double>, MixedTerms<double>>>;

/// Plain views of a simulation's device memory.
struct StepState {
  StepControl* control;
  int atoms;
  AtomArrays current;
  AtomArrays spare;       ///< for a moment during a build, and for results on their way to the host
  Vec3d* list_positions;  ///< in the order that the last build found them in
  const int* types;       ///< by the atom's number in the System
  const Inertia* inertias;
  /// Three arrays of the field's sites: at even steps, at odd steps, and at the last build.
  void* sites;
  Integrator integrator;
  MoveLimits limits;
  Vec3d* forces;
  EnergySums* sums;  ///< one for each atom
};

/// The partial sums that a measurement leaves at the start of `sums`.
inline constexpr int partial_sum_count = 128;

template <Platform P>
struct AtomicKernels {
  /// Copies the atoms in the order of the list, which has been sorted, and wraps them.
  static void gather_into_spare(Stream& stream, const StepState& state, const VerletList& list);
  /// Makes the spare arrays the current ones, and with `built`, those of the last build too.
  static void adopt_spare(Stream& stream, const StepState& state, const AnyPairField& field, bool built);
  /// The steps of a cycle.
  static void take_steps(Stream& stream, const StepState& state, const AnyPairField& field, int steps);
  /// Fills `forces` and the partial sums. With `starting`, the stored velocities first go back half a step.
  static void measure(Stream& stream, const StepState& state, const AnyPairField& field, bool starting);
  /// Writes a quantity to `spare.positions` in the System's order.
  static void publish(Stream& stream, const StepState& state, const Mat3<double>& cell, Quantity quantity);
};

}  // namespace lanewise::detail
