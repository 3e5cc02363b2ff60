/// @file
/// The device's side of the step loop.
///
/// The host queues cycles without knowing when the list goes stale. A cycle rebuilds the list if the last one asked
/// for that, then launches a fixed number of steps; those after an atom has used up its skin do nothing. So the
/// trajectory depends on neither the length of a cycle nor the host's timing, and no step runs on a list that
/// overflowed.
#pragma once

#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise::detail {

inline constexpr int most_steps_in_cycle = 80;

/// What the host can fetch for each atom.
enum class Quantity { positions, velocities, forces };

struct StepControl {
  std::int64_t step;    ///< at the start of the cycle
  std::int64_t stop;    ///< steps from this one on do nothing in this cycle
  std::int64_t target;  ///< where the host wants to be
  std::int64_t builds;
  int rebuild;  ///< the cycle starts with a build
  int stale;    ///< a step of this cycle used up the skin
  VerletStatus list;
  FirstFault runaway;  ///< an atom, by its number in the System, that moved too far in the step before `stop`

  /// Whether a step of the cycle is to be taken.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool allows(int place_in_cycle) const {
    const bool usable = list.usable();
    return step + place_in_cycle < load_relaxed(&stop) && usable;
  }
};

/// How far an atom may go.
struct MoveLimits {
  double free_square;     ///< a greater square displacement since the build makes the list stale
  double runaway_square;  ///< a greater square displacement in one step is a blow-up

  static MoveLimits of(double cutoff, double skin) {
    // Two atoms may each use half the skin, less the rounding of their displacements.
    const double free_path = skin / 2 - 1e-6 * (cutoff + skin);
    return {free_path > 0 ? free_path * free_path : -1, cutoff * cutoff / 4};
  }

  /// Makes `step` the cycle's last if an atom has gone too far, and then returns true. `id()` fetches its number.
  template <class Id>
  LANEWISE_HOST_DEVICE bool check(StepControl* control, std::int64_t step, double move_square, double drift_square,
                                  Id id) const {
    const bool runs_away = !(move_square <= runaway_square);
    if (runs_away) control->runaway.report(id());
    if (!runs_away && !(drift_square > free_square)) return false;
    store_relaxed(&control->stale, 1);
    store_relaxed(&control->stop, step + 1);
    return true;
  }
};

template <Platform P>
struct ControlKernels {
  /// Sets the target, and lets the steps up to it run.
  static void aim(Stream& stream, StepControl* control, std::int64_t target);
  /// Sets a gate for each step of the cycle.
  static void open_gates(Stream& stream, const StepControl* control, int* gates);
  static void end_cycle(Stream& stream, StepControl* control, int steps);
};

}  // namespace lanewise::detail
