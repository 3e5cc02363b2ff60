#include "run/trajectory.hpp"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/dcd.hpp>
#include <lanewise/Formats/extended_xyz.hpp>

namespace lanewise::app {
namespace {

std::vector<std::string> labels_of(const Liquid& liquid) {
  std::vector<std::string> labels;
  labels.reserve(liquid.types.size());
  for (const int type : liquid.types) labels.push_back(liquid.species[type]);
  return labels;
}

std::vector<std::string> labels_of(const Molecules& molecules) {
  const std::vector<int>& elements = molecules.force_field.topology.atomic_numbers;
  std::vector<std::string> labels;
  labels.reserve(elements.size());
  for (const int element : elements) labels.emplace_back(formats::element_symbol(element));
  return labels;
}

/// Of a file that begins at the stage's own step `step`.
DcdLayout layout_from(std::int64_t step, const Input& input, const Stage& stage) {
  // Readers take the time to be the step times this stage's time step, whatever that of earlier stages was.
  const std::int64_t steps_before = std::llround(std::fmin(stage.first_time / stage.simulation.time_step, max_steps));
  return {.atoms = static_cast<int>(input.start.positions.size()),
          .periodic = input.start.cell.fully_periodic(),
          .first_step = steps_before + step,
          .interval = stage.trajectory.every,
          .time_step = stage.simulation.time_step};
}

}  // namespace

void append_frame(OutputFile& file, const Input& input, const Stage& stage, std::int64_t step, Coordinates frame) {
  if (stage.trajectory.format == TrajectoryFormat::dcd) {
    const DcdLayout layout = layout_from(step, input, stage);
    const std::string header = file.size() == 0 ? format_dcd_header(layout, 1) : "";
    file.write(header + format_dcd_frame(layout, frame.cell, frame.positions));
    return update_header(file, input, stage, step);
  }
  const Structure structure{.cell = frame.cell,
                            .species = std::visit([](const auto& model) { return labels_of(model); }, input.model),
                            .positions = std::move(frame.positions),
                            .velocities = std::move(frame.velocities),
                            .velocity_unit = input.units.velocity()};
  file.write(format_extended_xyz(structure, {.step = stage.first_step + step, .time = stage.time_after(step)}));
}

void update_header(OutputFile& file, const Input& input, const Stage& stage, std::int64_t last_step) {
  if (stage.trajectory.format != TrajectoryFormat::dcd || file.size() == 0) return;
  DcdLayout layout = layout_from(last_step, input, stage);
  const auto frames = static_cast<std::int64_t>((file.size() - dcd_header_bytes) / dcd_frame_bytes(layout));
  layout.first_step -= (frames - 1) * layout.interval;
  file.rewrite_start(format_dcd_header(layout, frames));
}

}  // namespace lanewise::app
