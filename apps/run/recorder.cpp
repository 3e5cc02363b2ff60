#include "run/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <lanewise/Formats/extended_xyz.hpp>

namespace lanewise::app {
namespace {

struct Column {
  std::string_view name;
  double value;
};

std::vector<Column> columns_of(const Observables& observed, double time, const Input& input) {
  const TailCorrection tail = input.tail.value_or(TailCorrection{});
  const double potential_energy = observed.potential_energy + tail.energy;
  std::vector<Column> columns{{"time", time},
                              {"temperature", observed.temperature},
                              {"potential_energy", potential_energy},
                              {"kinetic_energy", observed.kinetic_energy},
                              {"total_energy", potential_energy + observed.kinetic_energy}};
  if (observed.pressure) {
    const double tail_energy_density = tail.virial / (3 * input.system.cell.volume());
    columns.push_back(
        {"pressure", *observed.pressure + tail_energy_density * input.units.factors.pressure_per_energy_density});
  }
  return columns;
}

std::size_t width_of(const Column& column) { return std::max<std::size_t>(column.name.size(), 12); }

void open_file(std::optional<OutputFile>& file, const OutputSchedule& schedule, const OverwriteRules& rules) {
  if (!schedule.path) return;
  if (schedule.path->has_parent_path()) {
    std::error_code ignored;  // opening the file reports the cause
    std::filesystem::create_directories(schedule.path->parent_path(), ignored);
  }
  file.emplace(*schedule.path, rules);
}

}  // namespace

Recorder::Recorder(const Input& input, Simulation& simulation, bool overwrite)
    : input_{input},
      simulation_{simulation},
      frame_{.cell = input.system.cell, .velocity_unit = input.units.velocity()} {
  const OverwriteRules rules{.overwrite = overwrite, .inputs = input.files};
  open_file(log_, input.log, rules);
  open_file(trajectory_, input.trajectory, rules);
  if (input.log.path && input.trajectory.path && same_regular_file(*input.log.path, *input.trajectory.path)) {
    throw InvalidInput{"the log and the trajectory are both " + input.log.path->string()};
  }
  if (!trajectory_) return;
  for (const int type : input.system.types) frame_.species.push_back(input.species[type]);
}

std::int64_t Recorder::next_step() const {
  const auto next = [this](std::int64_t every) { return (simulation_.step() / every + 1) * every; };
  return std::min(next(input_.log.every), next(trajectory_ ? input_.trajectory.every : max_steps));
}

void Recorder::record() {
  if (due(input_.log)) write_row();
  if (due(input_.trajectory)) write_frame();
}

void Recorder::finish() {
  if (!due(input_.log)) write_row();
  if (!due(input_.trajectory)) write_frame();
  if (log_) log_->close();
  if (trajectory_) trajectory_->close();
}

void Recorder::write_row() {
  const std::int64_t step = simulation_.step();
  const std::vector<Column> columns = columns_of(simulation_.measure(), time(), input_);
  std::string table;
  std::string csv;
  if (step == 0) {
    table = fmt::format("# {}\n# {:>7}", input_.units.description, "step");
    csv = "step";
    for (const Column& column : columns) {
      table += fmt::format("  {:>{}}", column.name, width_of(column));
      csv += fmt::format(",{}", column.name);
    }
    table += '\n';
    csv += '\n';
  }
  table += fmt::format("{:>9}", step);
  csv += std::to_string(step);
  for (const Column& column : columns) {
    if (!std::isfinite(column.value)) throw Unstable{fmt::format("{} is not finite at step {}", column.name, step)};
    table += fmt::format("  {:>{}.7g}", column.value, width_of(column));
    csv += fmt::format(",{}", column.value);
  }
  if (log_) log_->write(csv + '\n');
  print_result(table + '\n');
}

void Recorder::write_frame() {
  if (!trajectory_) return;
  frame_.positions = simulation_.positions();
  frame_.velocities = simulation_.velocities();
  trajectory_->write(format_extended_xyz(frame_, {.step = simulation_.step(), .time = time()}));
}

}  // namespace lanewise::app
