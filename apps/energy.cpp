/// @file
/// `lanewise energy`.
#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <lanewise/Formats/structure.hpp>

#include "amber_system.hpp"
#include "commands.hpp"
#include "output_file.hpp"

namespace lanewise::app {
namespace {

constexpr double default_cutoff_in_sigma = 2.5;

struct Evaluation {
  Simulation simulation;
  std::vector<std::pair<const char*, double>> results;
};

System read_system(const EnergyOptions& options) {
  Structure structure = read_structure(options.structure, options.frame);
  const std::size_t atoms = structure.positions.size();
  return {.cell = structure.cell,
          .positions = std::move(structure.positions),
          .types = std::vector<int>(atoms, 0),
          .masses = {1.0}};
}

Evaluation evaluate_liquid(const EnergyOptions& options) {
  const auto [sigma, epsilon] = options.sigma_epsilon;
  LennardJones potential{.species = {{.sigma = sigma, .epsilon = epsilon}}, .cutoff = 1, .form = options.form};
  potential.validate();  // first, so that a bad sigma is not reported as a bad default cutoff
  potential.cutoff = options.cutoff.value_or(default_cutoff_in_sigma * sigma);
  const System system = read_system(options);
  Simulation simulation{
      Stream{options.compute.device()}, system, potential, {.precision = options.compute.precision, .skin = 0.0}};
  const Observables observed = simulation.measure();
  // A shifted potential is zero beyond its cutoff by definition, so it has no tail to correct for.
  const TailCorrection tail =
      options.form == CutoffForm::truncated ? tail_correction(potential, system.types, system.cell) : TailCorrection{};
  return {std::move(simulation),
          {{"total", observed.potential_energy},
           {"virial", observed.virial},
           {"lj", observed.potential_energy},
           {"dispersion_correction", tail.energy},
           {"dispersion_virial", tail.virial}}};
}

Evaluation evaluate_molecules(const EnergyOptions& options) {
  AmberSystem system = read_amber_system(*options.topology, options.structure);
  system.coordinates.velocities.clear();
  ForceField force_field{.topology = std::move(system.prmtop.topology)};
  force_field.cutoff = options.cutoff.value_or(force_field.cutoff);
  force_field.ewald_tolerance = options.ewald_tolerance.value_or(force_field.ewald_tolerance);
  if (!system.coordinates.cell.fully_periodic() && (options.cutoff || options.ewald_tolerance)) {
    fmt::print(stderr, "Note: {} has no box, so all pairs interact without a cutoff\n", options.structure);
  }
  Simulation simulation{Stream{options.compute.device()},
                        system.coordinates,
                        force_field,
                        {.units = constants::real_units, .precision = options.compute.precision, .skin = 0.0}};
  const Observables observed = simulation.measure();
  const EnergyTerms& terms = observed.terms;
  return {std::move(simulation),
          {{"total", terms.total()},
           {"virial", observed.virial},
           {"bond", terms.bond},
           {"angle", terms.angle},
           {"dihedral", terms.dihedral},
           {"cmap", terms.cmap},
           {"lj14", terms.lj14},
           {"coulomb14", terms.coulomb14},
           {"lj", terms.lj},
           {"coulomb", terms.coulomb},
           {"dispersion_correction", terms.dispersion_correction}}};
}

void write_forces(const std::vector<Vec3d>& forces, const EnergyOptions& options) {
  OutputFile file{*options.forces,
                  {.overwrite = options.overwrite, .inputs = {options.structure, options.topology.value_or("")}}};
  std::string text;
  for (const Vec3d& force : forces) fmt::format_to(std::back_inserter(text), "{} {} {}\n", force.x, force.y, force.z);
  file.write(text);
  file.close();
}

}  // namespace

void energy_command(const EnergyOptions& options) {
  auto [simulation, results] = options.topology ? evaluate_molecules(options) : evaluate_liquid(options);
  nlohmann::ordered_json object;
  std::string table;
  for (const auto& [key, value] : results) {
    if (!std::isfinite(value)) {
      throw InvalidInput{fmt::format("{} is not finite: check the parameters and --cutoff", key)};
    }
    object[key] = value;
    table += fmt::format("{:<22}{: }\n", key, value);
  }
  if (options.forces) write_forces(simulation.forces(), options);
  print_result(options.json ? object.dump(2) + '\n' : table);
}

}  // namespace lanewise::app
