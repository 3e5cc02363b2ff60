/// @file
/// Molecular runs at 9 Angstrom and an Ewald tolerance of 5e-4, made alike in Lanewise and in OpenMM.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <lanewise/Dynamics/system.hpp>

#include "bench.hpp"

namespace lanewise::bench {

/// In K. The friction is 1/ps and the pressure 1 bar, here and in openmm_peer.py.
inline constexpr double bath_temperature = 300;

/// Atoms whose bonds to hydrogen are constrained.
struct Molecules {
  Topology topology;  ///< of all copies
  Coordinates tile;
  int copies = 1;                     ///< of the tile, along each axis
  std::filesystem::path prmtop = {};  ///< none for water
};

/// The JAC benchmark from LANEWISE_REFERENCE_DATA, or nothing, with a remark, if that is not set.
std::optional<Molecules> dhfr();

/// A cube of about `atoms` atoms of rigid TIP3P, made of copies of an equilibrated tile of about 1,000 molecules.
Molecules water(const Session& session, std::int64_t atoms);

/// `minimum` minimises instead, with a step for each iteration that it may take.
enum class Ensemble { nve, nvt, npt, minimum };

struct Job {
  std::string name;
  Molecules molecules;
  Ensemble ensemble;
  double time_step;  ///< in fs
  int settling;      ///< steps before the first interval
  int samples;
  int interval;  ///< steps for each sample
};

struct Sample {
  double seconds;  ///< of the interval and of taking the sample
  double potential_energy;
  double kinetic_energy;
  double temperature;
  double volume;
};

struct Run {
  double first_energy = 0;  ///< potential, before any step
  std::vector<Sample> samples;
  std::optional<double> gpu_mebibytes;  ///< as the driver counts them, context included
};

struct Comparison {
  Run ours;
  std::optional<Run> openmm;
  Row row;  ///< with the median times, and the memory in its note
};

/// Passes each job's results to `judge`. OpenMM prepares all jobs at once, and then each run has the device to itself.
/// @throws Error if the two start from different energies.
void compare(const Session& session, const std::vector<Job>& jobs,
             const std::function<void(const Job&, Comparison&)>& judge);

}  // namespace lanewise::bench
