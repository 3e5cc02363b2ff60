/// @file
/// Molecular dynamics of Lennard-Jones atoms or of molecules, on any platform.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Dynamics/system.hpp>
#include <lanewise/Forces/force_field.hpp>
#include <lanewise/Forces/lennard_jones.hpp>

namespace lanewise {

/// The arithmetic of the pair terms. Positions, velocities and the system's totals are always float64.
enum class Precision { mixed, full };

/// A Langevin thermostat, applied between the two halves of each drift (the "middle" scheme).
struct Langevin {
  double temperature = 0;
  double friction = 0;     ///< per unit of time
  std::uint64_t seed = 1;  ///< mixed with the first positions, so that a run that goes on from another has new noise
};

/// A Monte Carlo barostat, which scales the cell and the centres of the molecules. It takes the thermostat's
/// temperature and seed.
struct Barostat {
  double pressure = 1;
  int interval = 25;  ///< steps between attempts
};

/// How a Simulation integrates.
struct SimulationOptions {
  double time_step = 0;                                    ///< may be 0 to evaluate energies and forces only
  constants::UnitSystem units = constants::reduced_units;  ///< a ForceField is always in real units
  Precision precision = Precision::mixed;
  std::optional<Langevin> thermostat = {};  ///< none for constant energy
  std::optional<double> skin = {};  ///< of the neighbour list; it changes the speed and never which pairs interact
  std::optional<Barostat> barostat = {};  ///< for a ForceField in a periodic cell, with a thermostat
};

/// Totals over the system at one step, without tail corrections.
struct Observables {
  double potential_energy = 0;
  double kinetic_energy = 0;
  double virial = 0;       ///< the sum of r.F over pairs
  double temperature = 0;  ///< over 3N degrees of freedom less the constraints, and 3 fewer without a thermostat
  std::optional<double> pressure;  ///< only for Lennard-Jones atoms, where all axes are periodic
  EnergyTerms terms = {};
};

/// When Simulation::minimize() stops.
struct MinimizeOptions {
  int iterations = 1000;
  double force_tolerance = 0.25;  ///< on the root mean square over the atoms, without what the constraints bear
};

/// How far Simulation::minimize() came.
struct Minimized {
  int iterations = 0;
  double rms_force = 0;
  bool converged = false;
};

/// All that a Simulation needs, beside its constructor's arguments, to go on bitwise as if it had never stopped.
struct SimulationState {
  std::int64_t step = 0;
  Cell cell;
  std::vector<Vec3d> positions;       ///< by place in the engine
  std::vector<Vec3d> velocities;      ///< half a step before the positions
  std::vector<Vec3d> list_positions;  ///< what the neighbour list was built from
  std::vector<int> ids;               ///< the atom at each place; none if atoms keep their numbers
  std::vector<Vec3i> wraps;           ///< with `ids`: the cell vectors taken off each position
  std::array<int, 3> mesh{};          ///< of the Ewald sum; zeros without one
  double volume_step = 0;  ///< the barostat's largest change of ln V, and its attempts since that was adapted
  int attempts = 0;
  int acceptances = 0;
  std::uint64_t origin = 0;  ///< what the first positions mixed into the seed
};

/// A run that blew up. The message names the step and the atom.
class Unstable : public Error {
 public:
  using Error::Error;
};

namespace detail {
class Engine;
}

/// A trajectory in progress. It is bitwise reproducible on one device, however the steps are split among calls and
/// whenever it is measured. Results are finite, and in the atom order of the System.
///
/// After an OutOfMemory the trajectory can go on unchanged from step(). A restore() that failed must be repeated.
class Simulation {
 public:
  /// @throws InvalidInput for values out of range, and for atoms so close that their force is not finite.
  Simulation(const Stream& stream, const System& system, const LennardJones& potential,
             const SimulationOptions& options);
  /// Molecules that straddle the cell's faces are made whole, and positions and velocities are made to meet the
  /// constraints. The forces on virtual sites go to their parents.
  Simulation(const Stream& stream, const Coordinates& start, const ForceField& force_field,
             const SimulationOptions& options);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Takes `steps` steps and waits for them.
  /// @throws Unstable if an atom moves more than half the cutoff in one step.
  void advance(std::int64_t steps);

  /// Lowers the energy of a ForceField within its constraints, by L-BFGS. Velocities keep their instant, and the step
  /// its number. `proceeds` is asked before each iteration.
  Minimized minimize(const MinimizeOptions& options = {}, const std::function<bool()>& proceeds = {});

  /// The present state. Taking it does not change the trajectory.
  SimulationState save();

  /// Goes back, or on, to a state that was saved from a simulation with the same atoms, forces and options.
  /// @throws InvalidInput if its sizes do not match or its values are out of range.
  void restore(const SimulationState& state);

  /// The present cell, which a barostat changes.
  [[nodiscard]] Cell cell() const;

  /// The steps taken so far.
  [[nodiscard]] std::int64_t step() const;

  /// How often the neighbour list has been built.
  [[nodiscard]] std::int64_t list_builds() const;

  /// @throws Unstable if an energy is not finite.
  Observables measure();

  /// Continuous positions: an atom that leaves the cell is not wrapped back.
  std::vector<Vec3d> positions();

  /// Velocities at the same instant as the positions.
  std::vector<Vec3d> velocities();

  /// @throws Unstable if an atom of a ForceField bears more than 3e7 kcal/mol/Angstrom.
  std::vector<Vec3d> forces();

 private:
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace lanewise
