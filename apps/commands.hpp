/// @file
/// The subcommands and their options. Each reports failure by an exception.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <lanewise/Accelerator/device.hpp>
#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Generator/options.hpp>

namespace lanewise::app {

/// Far beyond any run, and exact as a float64.
inline constexpr std::int64_t max_steps = 1'000'000'000'000'000;

/// What every subcommand that computes takes.
struct ComputeOptions {
  std::optional<Platform> platform;  ///< none for the best there is
  Precision precision = Precision::mixed;

  [[nodiscard]] Device device() const { return platform ? find_device(*platform) : best_device(); }
};

struct EnergyOptions {
  std::string structure;
  std::int64_t frame = 0;
  std::array<double, 2> sigma_epsilon{};  ///< of all atoms, if there is no topology
  std::optional<std::string> topology;
  std::optional<double> cutoff;
  std::optional<double> ewald_tolerance;
  CutoffForm form = CutoffForm::truncated;
  bool json = false;
  std::optional<std::string> forces;
  bool overwrite = false;
  ComputeOptions compute;
};

struct GenerateOptions {
  generator::Options sort;
  std::optional<std::int64_t> count;  ///< of the keys in a row, if the manifest is to list launches
  std::int64_t rows = 1;
  std::string output_dir;
  bool overwrite = false;
};

struct NeighborsOptions {
  std::string structure;
  std::int64_t frame = 0;
  double cutoff = 0;
  bool half = false;
  int nearest = 0;  ///< 0 for all
  std::optional<std::string> output;
  bool overwrite = false;
  ComputeOptions compute{.precision = Precision::full};  ///< rounding the coordinates could add or lose a pair
};

struct RunOptions {
  std::string input;
  std::optional<std::int64_t> steps;
  std::string output_dir;
  bool resume = false;
  bool overwrite = false;
  ComputeOptions compute;
};

void devices_command();

void energy_command(const EnergyOptions& options);

void generate_command(const GenerateOptions& options);

void neighbors_command(const NeighborsOptions& options);

/// @returns the exit status: 0, or 128 plus the number of the signal that stopped the run.
int run_command(const RunOptions& options);

}  // namespace lanewise::app
