/// @file
/// The device's work in a minimisation. All atoms weigh the same here.
#pragma once

#include <lanewise/Dynamics/molecular_kernels.hpp>

namespace lanewise::detail {

/// The slots for past steps: one more than is remembered, which takes the newest until it is known to be of use.
inline constexpr int step_slots = 7;

/// Zero before a move.
struct MoveStatus {
  int stale;          ///< an atom has used up the list's skin
  FirstFault failed;  ///< an atom whose constraints could not be met
};

/// The arrays of a descent. Only the positions hold anything but zeros for a virtual site.
struct Descent {
  MolecularState state;  ///< its positions are those on trial
  MoveStatus* status;
  Vec3d* positions;  ///< the lowest so far
  Vec3d* forces;     ///< there, less what the constraints bear
  Vec3d* trial_forces;
  Vec3d* direction;
  unsigned long long* longest_square;  ///< the bits of the direction's, for any atom; zero before aim()
  Vec3f* moves;                        ///< slot after slot
  Vec3f* stiffenings;                  ///< the same, of the rise of the gradient
};

/// The weights of the forces and of each past step in a direction.
struct DirectionWeights {
  double forces;
  double moves[step_slots];
  double stiffenings[step_slots];
};

/// Inner products of one slot's step with the forces, and with the newest stiffening.
struct StepProducts {
  double move_forces;
  double stiffening_forces;
  double move_newest;
  double stiffening_newest;
  double forces_forces;

  LANEWISE_HOST_DEVICE StepProducts operator+(const StepProducts& other) const {
    return {move_forces + other.move_forces, stiffening_forces + other.stiffening_forces,
            move_newest + other.move_newest, stiffening_newest + other.stiffening_newest,
            forces_forces + other.forces_forces};
  }
};

template <Platform P>
struct MinimizerKernels {
  /// Sets the direction, within the constraints.
  static void aim(Stream& stream, const Descent& descent, const DirectionWeights& weights);
  /// Puts the atoms on trial a `fraction` of the way along the direction, which is first cut so that no atom's part
  /// exceeds `longest`. It then meets the constraints, and places the virtual sites. The direction may be null.
  static void move(Stream& stream, const Descent& descent, double longest, double fraction);
  /// Makes the trial the lowest point, and keeps the step to it in a slot.
  static void accept(Stream& stream, const Descent& descent, int slot);
  /// Fills `parts` for one slot after the other. Each sums an equal share of the atoms, in a fixed order.
  static void multiply(Stream& stream, const Descent& descent, int newest_slot, std::span<StepProducts> parts);
};

}  // namespace lanewise::detail
