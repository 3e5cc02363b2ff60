/// @file
/// What an input file asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Formats/structure.hpp>

#include "commands.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// A unit system and how to present it.
struct Units {
  constants::UnitSystem factors;
  double mass_density = 1;            ///< one unit of mass density, in mass / length^3
  std::optional<double> nanoseconds;  ///< in a unit of time; none in reduced units

  [[nodiscard]] bool reduced() const { return !nanoseconds; }
  [[nodiscard]] VelocityUnit velocity() const {
    return reduced() ? VelocityUnit::reduced : VelocityUnit::angstrom_per_fs;
  }
};

/// Lennard-Jones atoms.
struct Liquid {
  std::vector<std::string> species;  ///< the name of each type
  std::vector<double> masses;        ///< of each type
  std::vector<int> types;
  LennardJones potential;
  std::optional<TailCorrection> tail;
};

/// An Amber system.
struct Molecules {
  ForceField force_field;  ///< with the constraints and the hydrogen mass, but without restraints
  std::vector<std::string> atom_names;
  std::vector<int> residues;  ///< of each atom
  std::vector<std::string> residue_names;
  Constraints constraints = Constraints::hydrogen_bonds;
  std::optional<double> hydrogen_mass;
};

/// What keys for Molecules apply to, in messages.
inline constexpr auto with_topology = "a system with a topology";

/// The name of an output, relative to the output folder; none for no file.
using OutputName = std::optional<std::filesystem::path>;

enum class TrajectoryFormat { extended_xyz, dcd };

struct TrajectoryPlan {
  OutputName name;
  TrajectoryFormat format = TrajectoryFormat::extended_xyz;
  std::int64_t every = max_steps;
};

/// A minimisation, or dynamics with fixed settings. Its Simulation counts steps from 0, and so do its intervals.
struct Stage {
  std::string name;  ///< empty in an input without [[stages]]
  std::optional<MinimizeOptions> minimize;
  SimulationOptions simulation;
  std::uint64_t seed = 0;
  std::optional<double> temperature;  ///< at which to draw new velocities
  std::map<int, double> restraints;   ///< the stiffness by atom
  std::int64_t steps = 0;
  std::int64_t first_step = 0;  ///< the steps of all earlier stages
  double first_time = 0;
  std::int64_t log_every = 0;  ///< also of the printed table
  TrajectoryPlan trajectory;

  [[nodiscard]] std::int64_t last_step() const { return first_step + steps; }
  [[nodiscard]] double time_after(std::int64_t own_steps) const {
    return first_time + static_cast<double>(own_steps) * simulation.time_step;
  }
};

/// A run, ready to start.
struct Input {
  std::vector<std::filesystem::path> files;  ///< all that were read, the input file first
  std::vector<std::string> notes;            ///< on values that are allowed, but look like mistakes
  Units units;
  std::uint64_t seed = 1;
  std::variant<Liquid, Molecules> model;
  std::uint64_t fingerprint = 0;  ///< of the atoms and their terms, before any setting changes them
  Coordinates start;
  bool velocities_from_file = false;
  std::vector<Stage> stages;
  std::size_t last_stage = 0;  ///< to be run: --steps may leave some out
  OutputName log;
  OutputName restart;
  OutputName checkpoint;
  std::optional<std::int64_t> checkpoint_every;  ///< none to go by the clock

  [[nodiscard]] const Molecules* molecules() const { return std::get_if<Molecules>(&model); }

  /// Finds a file that the input file names, and protects it from being overwritten.
  std::filesystem::path add_file(const InputValue& name) {
    return files.emplace_back(files.front().parent_path() / name.file_name());
  }
};

/// Every key of an input file.
extern const Schema input_schema;

/// Reads the input file and the files that it names, and applies the command line.
/// @throws InvalidInput naming the file, the line and the key.
Input read_input(const RunOptions& options);

}  // namespace lanewise::app
