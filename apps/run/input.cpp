#include "run/input.hpp"

#include <limits>

#include "run/input_value.hpp"
#include "run/liquid.hpp"
#include "run/molecules.hpp"
#include "run/stages.hpp"

namespace lanewise::app {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string_view> langevin_keys{"temperature", "friction"};
const std::vector<std::string_view> barostat_keys{"pressure", "every"};
const std::vector<std::string_view> restraint_keys{"stiffness", "atoms", "residues"};

constexpr Units real_units{.factors = constants::real_units,
                           .mass_density = constants::avogadro * 1e-24,  // a cubic centimetre is 1e24 cubic angstrom
                           .nanoseconds = 1e-6};
const Choices<Units> unit_systems{{"reduced", {.factors = constants::reduced_units}}, {"real", real_units}};

constexpr std::int64_t default_log_every = 100;
constexpr std::int64_t default_frame_every = 1000;

OutputName read_name(const InputValue& name, const char* default_ending, const Input& input) {
  if (name.is_false()) return std::nullopt;
  return name ? name.file_name() : input.files.front().stem().string() + default_ending;
}

TrajectoryFormat format_of(const fs::path& name, const InputValue& source, const Input& input) {
  const std::string ending = plain_spelling(name.extension().string());
  if (ending == ".dcd") return TrajectoryFormat::dcd;
  if (input.molecules() && ending != ".xyz" && ending != ".extxyz") source.fail("must end in .dcd, .xyz or .extxyz");
  return TrajectoryFormat::extended_xyz;
}

/// A file for each stage, since a DCD file has one time step and one interval.
TrajectoryPlan read_trajectory(const InputValue& own, const InputValue& shared, const Stage& stage,
                               const Input& input) {
  const InputValue name = either(own, shared, "trajectory");
  TrajectoryPlan plan{.name = read_name(name, input.molecules() ? ".dcd" : ".trajectory.xyz", input)};
  if (plan.name) {
    plan.format = format_of(*plan.name, name, input);
    if (!stage.name.empty() && !own["trajectory"]) {
      plan.name->replace_extension("." + stage.name + plan.name->extension().string());
    }
  }
  const bool dcd = plan.format == TrajectoryFormat::dcd;
  if (dcd || input.molecules()) plan.every = default_frame_every;
  if (const InputValue every = either(own, shared, "trajectory_every")) {
    plan.every = every.integer(1, dcd ? std::numeric_limits<std::int32_t>::max() : max_steps);
  }
  return plan;
}

void read_output(const InputValue& file, Input& input) {
  const InputValue table = file["output"];
  input.log = read_name(table["log"], ".csv", input);
  if (input.molecules()) {
    input.restart = read_name(table["restart"], ".restart.rst7", input);
  } else {
    table["restart"].refuse_if_given(with_topology);
  }
  input.checkpoint = read_name(table["checkpoint"], ".checkpoint", input);
  if (const InputValue every = table["checkpoint_every"]) input.checkpoint_every = every.integer(1, max_steps);

  auto stage = input.stages.begin();
  for (const InputValue& own : stage_tables(file)) {
    const InputValue every = either(own, table, "log_every");
    stage->log_every = every ? every.integer(1, max_steps) : default_log_every;
    if (!stage->minimize) stage->trajectory = read_trajectory(own, table, *stage, input);
    ++stage;
  }
}

}  // namespace

const Schema input_schema{
    {"",
     {"units", "seed", "species", "system", "potential", "dynamics", "langevin", "barostat", "restraints", "stages",
      "output"}},
    {"species.NAME", {"mass", "sigma", "epsilon", "fraction"}},
    {"system",
     {"lattice", "cells", "number_density", "mass_density", "file", "frame", "velocity_unit", "temperature", "topology",
      "coordinates"}},
    {"potential",
     {"cutoff", "form", "mixing", "tail_correction", "pairs", "ewald_tolerance", "constraints", "hydrogen_mass"}},
    {"potential.pairs", {"species", "sigma", "epsilon"}},
    {"dynamics", {"time_step", "steps", "skin"}},
    {"langevin", langevin_keys},
    {"barostat", barostat_keys},
    {"restraints", restraint_keys},
    {"stages",
     {"name", "minimize", "steps", "time_step", "draw_velocities", "langevin", "barostat", "restraints", "log_every",
      "trajectory", "trajectory_every"}},
    {"stages.minimize", {"iterations", "force_tolerance"}},
    {"stages.langevin", langevin_keys},
    {"stages.barostat", barostat_keys},
    {"stages.restraints", restraint_keys},
    {"output", {"log", "log_every", "trajectory", "trajectory_every", "restart", "checkpoint", "checkpoint_every"}},
};

Input read_input(const RunOptions& options) {
  const InputValue file = InputValue::parse(options.input, input_schema);
  const bool molecular = static_cast<bool>(file["system"]["topology"]);
  if (!molecular) file["system"]["coordinates"].refuse_if_given(with_topology);
  Input input{.files = {options.input},
              .units = molecular && !file["units"] ? real_units : file["units"].choice(unit_systems)};
  if (const InputValue seed = file["seed"]) input.seed = seed.integer(0, std::numeric_limits<std::int64_t>::max());
  if (molecular) {
    input.model = read_molecules(file, input);
  } else {
    input.model = read_liquid(file, input);
  }
  read_stages(file, options, input);
  read_output(file, input);
  if (options.resume && !input.checkpoint) file["output"]["checkpoint"].fail("is false, so --resume cannot work");
  return input;
}

}  // namespace lanewise::app
