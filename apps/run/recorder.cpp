#include "run/recorder.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>

#include <lanewise/Formats/amber_restart.hpp>

#include "run/log_row.hpp"
#include "run/stage_start.hpp"
#include "run/trajectory.hpp"

namespace lanewise::app {
namespace {

/// Little to lose, and rare enough to cost nothing.
constexpr std::chrono::minutes checkpoint_period{5};

/// As many jobs as fit in 256 MiB if all are frames.
std::size_t queue_capacity(const Input& input) {
  const std::size_t frame_bytes = 2 * sizeof(Vec3d) * input.start.positions.size();
  return std::clamp<std::size_t>((std::size_t{256} << 20) / frame_bytes, 4, 256);
}

double total_mass_of(const Molecules* molecules) {
  if (molecules == nullptr) return 0;
  const std::vector<double>& masses = molecules->force_field.topology.masses;
  return std::accumulate(masses.begin(), masses.end(), 0.0);
}

}  // namespace

Recorder::Recorder(const Input& input, RunFiles& files, Simulation& simulation, Progress progress)
    : input_{input},
      files_{files},
      simulation_{simulation},
      total_mass_{total_mass_of(input.molecules())},
      writer_{queue_capacity(input)} {
  // The checkpoint claims each file before it changes, so that no kill can leave one that --resume does not know.
  files_.open(progress);
  files_.commit(progress);
  files_.rewind();
  progress.state = {};
  progress_ = std::move(progress);
  if (OutputFile* file = files_.trajectory(progress_.stage))
    update_header(*file, input_, stage(), progress_.written.frame);
  write_restart();
}

void Recorder::enter_next_stage(Coordinates start) {
  progress_ = {.stage = progress_.stage + 1, .start = std::move(start), .device = progress_.device};
}

std::int64_t Recorder::next_step() const {
  const auto next = [this](std::int64_t every) { return (simulation_.step() / every + 1) * every; };
  return std::min({next(stage().log_every), next(stage().trajectory.name ? stage().trajectory.every : max_steps),
                   next(input_.checkpoint_every.value_or(max_steps))});
}

void Recorder::record() {
  writer_.throw_if_failed();
  if (due(stage().log_every)) write_row();
  if (due(stage().trajectory.every)) write_frame();
  const bool checkpoint_due =
      input_.checkpoint_every ? due(*input_.checkpoint_every) : Clock::now() - last_checkpoint_ >= checkpoint_period;
  if (checkpoint_due && simulation_.step() > 0 && simulation_.step() < stage().steps) write_checkpoint();
}

void Recorder::close_stage() {
  write_checkpoint();
  write_row();
  // The frames of a DCD file have no steps of their own, so they must be evenly spaced.
  if (stage().trajectory.format != TrajectoryFormat::dcd) write_frame();
}

void Recorder::say(std::string line) {
  writer_.post([this, text = std::move(line) + '\n'] {
    bar_.erase();
    std::fputs(text.c_str(), stderr);
  });
}

void Recorder::show_progress(double done, double seconds_left) {
  if (bar_.visible()) writer_.post([this, done, seconds_left] { bar_.draw(done, seconds_left); });
}

void Recorder::finish() {
  writer_.wait_until_idle();
  files_.sync();
  bar_.erase();
}

void Recorder::write_row() {
  if (std::exchange(progress_.written.row, simulation_.step()) == simulation_.step()) return;
  writer_.post(
      [this, row = LogRow{input_, stage(), simulation_, total_mass_}, first = !std::exchange(table_begun_, true)] {
        if (OutputFile* log = files_.log()) log->write((log->size() == 0 ? row.csv_header() : "") + row.csv());
        bar_.erase();
        print_result((first ? row.table_header() : "") + row.table());
      });
}

void Recorder::write_frame() {
  OutputFile* file = files_.trajectory(progress_.stage);
  const std::int64_t step = simulation_.step();
  if (file == nullptr || std::exchange(progress_.written.frame, step) == step) return;
  Coordinates frame = stage().trajectory.format == TrajectoryFormat::dcd
                          ? Coordinates{simulation_.cell(), simulation_.positions()}
                          : coordinates_of(simulation_);
  writer_.post([this, file, &own_stage = stage(), step, coordinates = std::move(frame)]() mutable {
    append_frame(*file, input_, own_stage, step, std::move(coordinates));
  });
}

void Recorder::write_checkpoint() {
  simulation_.measure();  // a state that has blown up must not replace a good one
  if (input_.checkpoint) {
    Progress progress = progress_;
    progress.state = simulation_.save();
    writer_.post([this, saved = std::move(progress)]() mutable { files_.commit(std::move(saved)); });
  }
  write_restart();
  last_checkpoint_ = Clock::now();
}

void Recorder::write_restart() {
  if (!input_.restart) return;
  writer_.post([this, coordinates = coordinates_of(simulation_), time = stage().time_after(simulation_.step())] {
    files_.restart()->replace(format_amber_restart(coordinates, time));
  });
}

}  // namespace lanewise::app
