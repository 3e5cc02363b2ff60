#include "run/messages.hpp"

#include <fmt/format.h>

#include "choices.hpp"

namespace lanewise::app {
namespace {

std::string describe_work(const Stage& stage) {
  std::string text;
  if (stage.minimize) {
    text = fmt::format("up to {} iterations of minimisation", stage.minimize->iterations);
  } else {
    text = fmt::format("{} steps {}{}", stage.steps,
                       stage.simulation.thermostat ? "with a Langevin thermostat" : "at constant energy",
                       stage.simulation.barostat ? " and a barostat" : "");
  }
  return stage.restraints.empty() ? text : fmt::format("{}, {} atoms restrained", text, stage.restraints.size());
}

std::string describe_forces(const Molecules& molecules, const Cell& cell) {
  const ForceField& field = molecules.force_field;
  return fmt::format("Forces: {}; {} constraints ({})",
                     cell.fully_periodic() ? fmt::format("cutoff {} Angstrom, PME at a tolerance of {}", field.cutoff,
                                                         field.ewald_tolerance)
                                           : "no box, so all pairs interact without a cutoff",
                     field.topology.constraints.size(), word_for(constraint_sets, molecules.constraints));
}

}  // namespace

std::string describe_device(const Device& device) {
  return fmt::format("{} ({})", name_of(device.platform), device.name);
}

std::string describe_run(const Input& input, const RunOptions& options, const Device& device,
                         const Progress& progress) {
  const Stage& first = input.stages.front();
  std::string text = fmt::format(
      "{} atoms, {}, {} precision, on {}", input.start.positions.size(),
      first.name.empty() ? describe_work(first) : fmt::format("{} steps", input.stages[input.last_stage].last_step()),
      options.compute.precision == Precision::mixed ? "mixed" : "double", describe_device(device));
  if (const Molecules* molecules = input.molecules()) text += '\n' + describe_forces(*molecules, input.start.cell);
  if (input.velocities_from_file) text += "\nVelocities: from " + input.files.back().string();

  const auto list = [&](const char* role, const OutputName& name) {
    if (name) text += fmt::format("\n{}: {}", role, (options.output_dir / *name).string());
  };
  list("Log", input.log);
  for (std::size_t stage = 0; stage <= input.last_stage; ++stage)
    list("Trajectory", input.stages[stage].trajectory.name);
  list("Restart", input.restart);
  list("Checkpoint", input.checkpoint);

  for (const std::string& note : input.notes) text += "\nNote: " + note;
  if (progress.begun()) {
    text += fmt::format("\nResuming at step {}", input.stages[progress.stage].first_step + progress.state.step);
    if (progress.device != describe_device(device)) {
      text += "\nNote: the checkpoint is from " + progress.device + ", which rounds differently";
    }
  } else if (options.resume) {
    text += "\nNo step was saved, so the run starts from the beginning";
  }
  return text;
}

std::string describe_stage(const Stage& stage) { return fmt::format("Stage {}: {}", stage.name, describe_work(stage)); }

std::string describe_speed(const Input& input, const Stage& stage, std::int64_t steps, double seconds) {
  constexpr double seconds_per_day = 86400;
  const double steps_per_second = static_cast<double>(steps) / seconds;
  std::string text =
      fmt::format("Speed: {} steps in {:.2f} s, {:.1f} steps/s, {:.2f} million atom-steps/s", steps, seconds,
                  steps_per_second, 1e-6 * steps_per_second * static_cast<double>(input.start.positions.size()));
  if (input.units.nanoseconds) {
    text += fmt::format(", {:.1f} ns/day",
                        steps_per_second * seconds_per_day * stage.simulation.time_step * *input.units.nanoseconds);
  }
  return text;
}

std::string describe_minimum(const Minimized& result, double energy_drop) {
  return fmt::format(
      "Minimised: {:.1f} kcal/mol lower after {} iterations; the RMS force of {:.3g} kcal/mol/Angstrom is {} the "
      "tolerance",
      energy_drop, result.iterations, result.rms_force, result.converged ? "within" : "above");
}

}  // namespace lanewise::app
