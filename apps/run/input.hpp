/// @file
/// What an input file asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Formats/structure.hpp>

#include "commands.hpp"

namespace lanewise::app {

/// A unit system and how to present it.
struct Units {
  constants::UnitSystem factors;
  std::string_view description;
  double mass_density = 1;            ///< one unit of mass density, in mass / length^3
  std::optional<double> nanoseconds;  ///< in a unit of time; none in reduced units

  [[nodiscard]] bool reduced() const { return !nanoseconds; }
  [[nodiscard]] VelocityUnit velocity() const {
    return reduced() ? VelocityUnit::reduced : VelocityUnit::angstrom_per_fs;
  }
};

/// A file to write every so many steps, and at the first and the last.
struct OutputSchedule {
  std::optional<std::filesystem::path> path;  ///< none for no file
  std::int64_t every = max_steps;
};

/// A run, ready to start.
struct Input {
  std::vector<std::filesystem::path> files;  ///< all that were read
  Units units;
  std::vector<std::string> species;  ///< the name of each atom type
  System system;
  bool velocities_from_file = false;
  LennardJones potential;
  std::optional<TailCorrection> tail;
  SimulationOptions simulation;
  std::int64_t steps = 0;
  OutputSchedule log;  ///< its steps are also those of the printed table
  OutputSchedule trajectory;
};

/// Reads the input file and the structure that it names, and applies the command line.
/// @throws InvalidInput naming the file, the line and the key.
Input read_input(const RunOptions& options);

}  // namespace lanewise::app
