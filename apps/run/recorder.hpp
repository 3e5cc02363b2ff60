/// @file
/// All that a run prints and writes: the table, the log, the trajectories, the restart and the checkpoint.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "run/background_writer.hpp"
#include "run/input.hpp"
#include "run/progress.hpp"
#include "run/progress_bar.hpp"
#include "run/run_files.hpp"

namespace lanewise::app {

/// Takes what is due from the simulation, and leaves the rest to another thread. A failed write throws at a later call.
class Recorder {
 public:
  /// Opens the files and takes them back to `progress`. The input, the files and the simulation must outlive this.
  Recorder(const Input& input, RunFiles& files, Simulation& simulation, Progress progress);

  [[nodiscard]] const Stage& stage() const { return input_.stages[progress_.stage]; }

  /// Tells that the simulation is now that of the next stage.
  void enter_next_stage(Coordinates start);

  /// The first step after the present one at which something is due.
  [[nodiscard]] std::int64_t next_step() const;

  /// Writes what is due at the present step of dynamics, unless it is there already.
  void record();

  /// Writes a checkpoint, and after it the present step where that is not due, so that a resumed run can drop it.
  void close_stage();

  /// Prints a line to standard error, in its place among the rows of the table.
  void say(std::string line);

  void show_progress(double done, double seconds_left);

  /// Waits until everything is on the disk.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool due(std::int64_t every) const { return simulation_.step() % every == 0; }
  void write_row();
  void write_frame();
  void write_checkpoint();
  void write_restart();

  const Input& input_;
  RunFiles& files_;
  Simulation& simulation_;
  Progress progress_;  ///< without the state, which is the simulation's
  double total_mass_;
  bool table_begun_ = false;
  Clock::time_point last_checkpoint_ = Clock::now();
  ProgressBar bar_;
  BackgroundWriter writer_;  ///< last, since its jobs use the rest
};

}  // namespace lanewise::app
