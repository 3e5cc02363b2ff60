/// @file
/// The device's side of a simulation.
///
/// The host queues cycles without knowing when the list goes stale. A cycle rebuilds the list if the last one asked
/// for that, then launches a fixed number of steps; those after an atom has used up its skin do nothing. So the
/// trajectory depends on neither the length of a cycle nor the host's timing, and no step runs on a list that
/// overflowed.
#pragma once

#include <variant>

#include <lanewise/Dynamics/integrator.hpp>
#include <lanewise/Forces/pair_pass.hpp>
#include <lanewise/Neighbors/pair_geometry.hpp>

namespace lanewise::detail {

struct StepControl {
  std::int64_t step;    ///< at the start of the cycle
  std::int64_t stop;    ///< steps from this one on do nothing in this cycle
  std::int64_t target;  ///< where the host wants to be
  std::int64_t builds;
  int rebuild;  ///< the cycle starts with a build
  int stale;    ///< a step of this cycle used up the skin
  VerletStatus list;
  FirstFault runaway;  ///< an atom, by its number in the System, that moved too far in the step before `stop`
};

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
  AtomArrays spare;  ///< for a moment during a build, and for results on their way to the host
  const int* types;  ///< by the atom's number in the System
  const Inertia* inertias;
  /// Three arrays of the field's sites: at even steps, at odd steps, and at the last build.
  void* sites;
  Integrator integrator;
  double free_square;     ///< a greater square displacement since the build makes the list stale
  double runaway_square;  ///< a greater square displacement in one step is a blow-up
  Vec3d* forces;
  EnergySums* sums;  ///< one for each atom
};

enum class Quantity { positions, velocities, forces };

/// The partial sums that a measurement leaves at the start of `sums`.
inline constexpr int partial_sum_count = 128;

template <Platform P>
struct StepKernels {
  /// Sets the target, and lets the steps up to it run.
  static void aim(Stream& stream, const StepState& state, std::int64_t target);
  /// Moves the atoms into the order of the list, which has been sorted, and wraps them.
  static void reorder(Stream& stream, const StepState& state, const AnyPairField& field, const VerletList& list);
  /// The steps of a cycle, and its end.
  static void take_steps(Stream& stream, const StepState& state, const AnyPairField& field, int steps);
  /// Fills `forces` and the partial sums. With `starting`, the stored velocities first go back half a step.
  static void measure(Stream& stream, const StepState& state, const AnyPairField& field, bool starting);
  /// Writes a quantity to `spare.positions` in the System's order.
  static void publish(Stream& stream, const StepState& state, const Mat3<double>& cell, Quantity quantity);
};

}  // namespace lanewise::detail
