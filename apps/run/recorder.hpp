/// @file
/// The outputs of a run: the printed table, the CSV log and the trajectory.
#pragma once

#include <cstdint>
#include <optional>

#include <lanewise/Formats/structure.hpp>

#include "output_file.hpp"
#include "run/input.hpp"

namespace lanewise::app {

class Recorder {
 public:
  /// Opens the files. The input and the simulation must outlive the recorder.
  Recorder(const Input& input, Simulation& simulation, bool overwrite);

  /// The first step after the present one at which something is due.
  [[nodiscard]] std::int64_t next_step() const;

  /// Writes what is due at the present step.
  void record();

  /// Writes the present step where record() did not, and closes the files.
  void finish();

 private:
  [[nodiscard]] bool due(const OutputSchedule& schedule) const { return simulation_.step() % schedule.every == 0; }
  [[nodiscard]] double time() const { return static_cast<double>(simulation_.step()) * input_.simulation.time_step; }
  void write_row();
  void write_frame();

  const Input& input_;
  Simulation& simulation_;
  std::optional<OutputFile> log_;
  std::optional<OutputFile> trajectory_;
  Structure frame_;
};

}  // namespace lanewise::app
