/// @file
/// `lanewise energy`.
#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <lanewise/Formats/structure.hpp>

#include "commands.hpp"
#include "output_file.hpp"

namespace lanewise::app {
namespace {

constexpr double default_cutoff_in_sigma = 2.5;

System read_system(const EnergyOptions& options) {
  Structure structure = read_structure(options.structure, options.frame);
  const std::size_t atoms = structure.positions.size();
  return {.cell = structure.cell,
          .positions = std::move(structure.positions),
          .types = std::vector<int>(atoms, 0),
          .masses = {1.0}};
}

void write_forces(const std::vector<Vec3d>& forces, OutputFile file) {
  std::string text;
  for (const Vec3d& force : forces) fmt::format_to(std::back_inserter(text), "{} {} {}\n", force.x, force.y, force.z);
  file.write(text);
  file.close();
}

}  // namespace

void energy_command(const EnergyOptions& options) {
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

  const std::array<std::pair<const char*, double>, 5> results{{{"total", observed.potential_energy},
                                                               {"virial", observed.virial},
                                                               {"lj", observed.potential_energy},
                                                               {"dispersion_correction", tail.energy},
                                                               {"dispersion_virial", tail.virial}}};
  nlohmann::ordered_json object;
  std::string table;
  for (const auto& [key, value] : results) {
    if (!std::isfinite(value)) throw InvalidInput{fmt::format("{} is not finite: check --lj and --cutoff", key)};
    object[key] = value;
    table += fmt::format("{:<22}{: }\n", key, value);
  }

  if (options.forces) {
    write_forces(simulation.forces(),
                 OutputFile{*options.forces, {.overwrite = options.overwrite, .inputs = {options.structure}}});
  }
  print_result(options.json ? object.dump(2) + '\n' : table);
}

}  // namespace lanewise::app
