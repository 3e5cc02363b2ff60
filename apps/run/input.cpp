#include "run/input.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <utility>

#include "run/initial_state.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {
namespace {

namespace fs = std::filesystem;

const Schema schema{
    {"", {"units", "seed", "species", "system", "potential", "dynamics", "langevin", "output"}},
    {"species.NAME", {"mass", "sigma", "epsilon", "fraction"}},
    {"system", {"lattice", "cells", "number_density", "mass_density", "file", "frame", "velocity_unit", "temperature"}},
    {"potential", {"cutoff", "form", "mixing", "tail_correction", "pairs"}},
    {"potential.pairs", {"species", "sigma", "epsilon"}},
    {"dynamics", {"time_step", "steps", "skin"}},
    {"langevin", {"temperature", "friction"}},
    {"output", {"log", "log_every", "trajectory", "trajectory_every"}},
};

const Choices<Units> unit_systems{
    {"reduced", {.factors = constants::reduced_units, .description = "reduced units"}},
    {"real",
     {.factors = constants::real_units,
      .description = "time in fs, temperature in K, energies in kcal/mol, pressure in bar",
      .mass_density = constants::avogadro * 1e-24,  // a cubic centimetre is 1e24 cubic angstrom
      .nanoseconds = 1e-6}}};

const Choices<MixingRule> mixing_rules{{"lorentz-berthelot", MixingRule::lorentz_berthelot},
                                       {"geometric", MixingRule::geometric}};

constexpr std::int64_t default_log_every = 100;

void read_species(const InputValue& tables, Input& input) {
  for (const auto& [name, species] : tables.named_tables()) {
    if (name.empty() || !std::ranges::all_of(name, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
      species.fail("needs a name in ASCII without spaces, to label its atoms in the trajectory");
    }
    const auto defaults_to_one = [&](const InputValue& value) { return !value && input.units.reduced(); };
    const InputValue mass = species["mass"];
    const InputValue sigma = species["sigma"];
    const InputValue epsilon = species["epsilon"];
    input.species.push_back(name);
    input.system.masses.push_back(defaults_to_one(mass) ? 1 : mass.positive());
    input.potential.species.push_back({.sigma = defaults_to_one(sigma) ? 1 : sigma.positive(),
                                       .epsilon = defaults_to_one(epsilon) ? 1 : epsilon.non_negative()});
  }
  if (input.species.empty()) tables.fail("needs at least one [species.NAME] table");
}

void read_pair(const InputValue& table, Input& input) {
  const InputValue names = table["species"];
  std::vector<int> types;
  for (const InputValue& name : names.elements()) types.push_back(type_named(name.text(), input.species, names));
  if (types.size() != 2) names.fail("must name two species");
  std::ranges::sort(types);
  for (const LennardJonesPair& earlier : input.potential.pairs) {
    if (earlier.first == types[0] && earlier.second == types[1]) names.fail("repeats an earlier pair");
  }
  input.potential.pairs.push_back(
      {types[0], types[1], {.sigma = table["sigma"].positive(), .epsilon = table["epsilon"].non_negative()}});
}

void read_potential(const InputValue& table, Input& input) {
  input.potential.cutoff = table["cutoff"].positive();
  if (const InputValue form = table["form"]) input.potential.form = form.choice(cutoff_forms);
  if (const InputValue mixing = table["mixing"]) input.potential.mixing = mixing.choice(mixing_rules);
  if (const InputValue pairs = table["pairs"]) {
    for (const InputValue& pair : pairs.elements()) read_pair(pair, input);
  }
  input.potential.validate();
}

std::optional<TailCorrection> read_tail(const InputValue& wanted, const Input& input) {
  if (!wanted || !wanted.boolean()) return std::nullopt;
  if (input.potential.form != CutoffForm::truncated) {
    wanted.fail("needs form = \"truncated\": it does not undo the shift inside the cutoff");
  }
  if (!input.system.cell.fully_periodic()) wanted.fail("needs a cell that is periodic on all axes");
  return tail_correction(input.potential, input.system.types, input.system.cell);
}

void read_dynamics(const InputValue& table, const RunOptions& options, Input& input) {
  input.simulation.units = input.units.factors;
  input.simulation.precision = options.compute.precision;
  input.simulation.time_step = table["time_step"].positive();
  if (const InputValue skin = table["skin"]) input.simulation.skin = skin.non_negative();
  if (const InputValue steps = table["steps"]; steps || !options.steps) input.steps = steps.integer(0, max_steps);
  input.steps = options.steps.value_or(input.steps);
}

std::optional<fs::path> read_output_path(const InputValue& name, const char* default_ending,
                                         const RunOptions& options) {
  if (name.is_false()) return std::nullopt;
  return fs::path{options.output_dir} / (name ? name.text() : fs::path{options.input}.stem().string() + default_ending);
}

void read_output(const InputValue& table, const RunOptions& options, Input& input) {
  input.log = {.path = read_output_path(table["log"], ".csv", options), .every = default_log_every};
  input.trajectory = {.path = read_output_path(table["trajectory"], ".trajectory.xyz", options)};
  if (const InputValue every = table["log_every"]) input.log.every = every.integer(1, max_steps);
  if (const InputValue every = table["trajectory_every"]) input.trajectory.every = every.integer(1, max_steps);
}

}  // namespace

Input read_input(const RunOptions& options) {
  const InputValue file = InputValue::parse(options.input, schema);
  Input input{.files = {options.input}, .units = file["units"].choice(unit_systems)};
  const std::uint64_t seed = file["seed"] ? file["seed"].integer(0, std::numeric_limits<std::int64_t>::max()) : 1;
  read_species(file["species"], input);
  read_potential(file["potential"], input);
  read_dynamics(file["dynamics"], options, input);
  if (const InputValue langevin = file["langevin"]) {
    input.simulation.thermostat = Langevin{.temperature = langevin["temperature"].non_negative(),
                                           .friction = langevin["friction"].positive(),
                                           .seed = seed};
  }
  read_output(file["output"], options, input);
  read_initial_state(file, seed, input);
  input.tail = read_tail(file["potential"]["tail_correction"], input);
  return input;
}

}  // namespace lanewise::app
