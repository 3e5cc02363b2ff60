/// @file
/// Molecular dynamics of a Lennard-Jones system on any platform.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Dynamics/system.hpp>
#include <lanewise/Forces/lennard_jones.hpp>

namespace lanewise {

/// The arithmetic of the pair terms. Positions, velocities and the system's totals are always float64.
enum class Precision { mixed, full };

/// A Langevin thermostat, applied between the two halves of each drift (the "middle" scheme).
struct Langevin {
  double temperature = 0;
  double friction = 0;  ///< per unit of time
  std::uint64_t seed = 1;
};

/// How a Simulation integrates.
struct SimulationOptions {
  double time_step = 0;  ///< may be 0 to evaluate energies and forces only
  constants::UnitSystem units = constants::reduced_units;
  Precision precision = Precision::mixed;
  std::optional<Langevin> thermostat = {};  ///< none for constant energy
  std::optional<double> skin = {};  ///< of the neighbour list; it changes the speed and never which pairs interact
};

/// Totals over the system at one step, without tail corrections.
struct Observables {
  double potential_energy = 0;
  double kinetic_energy = 0;
  double virial = 0;               ///< the sum of r.F over pairs
  double temperature = 0;          ///< over 3N degrees of freedom with a thermostat, 3N - 3 without
  std::optional<double> pressure;  ///< only where all axes are periodic
};

/// A run that blew up. The message names the step and the atom.
class Unstable : public Error {
 public:
  using Error::Error;
};

/// A trajectory in progress. It is bitwise reproducible on one device, however the steps are split among calls and
/// whenever it is measured. Results are finite, and in the atom order of the System.
class Simulation {
 public:
  /// @throws InvalidInput for values out of range, and for atoms so close that their force is not finite.
  Simulation(const Stream& stream, const System& system, const LennardJones& potential,
             const SimulationOptions& options);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Takes `steps` steps and waits for them.
  /// @throws Unstable if an atom moves more than half the cutoff in one step.
  void advance(std::int64_t steps);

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

  std::vector<Vec3d> forces();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lanewise
