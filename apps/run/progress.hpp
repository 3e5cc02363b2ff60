/// @file
/// How far a run has come: what its checkpoint holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "run/input.hpp"

namespace lanewise::app {

/// The part of an output file that a checkpoint vouches for.
struct FileMark {
  std::int64_t bytes = 0;
  std::uint64_t tail = 0;           ///< a hash of the last of them, by which to know the file again
  std::int64_t frame_interval = 0;  ///< if the format has only one
};

/// The steps of a stage at which its last row and frame were written.
struct LastWritten {
  std::int64_t row = -1;
  std::int64_t frame = -1;
};

struct Progress {
  std::size_t stage = 0;
  Coordinates start;      ///< of that stage, unless it is the first
  SimulationState state;  ///< without atoms if the run has not begun; of a minimisation, the result
  LastWritten written;
  std::map<std::string, FileMark> files;  ///< by their names in the input
  std::string device;

  [[nodiscard]] bool begun() const { return !state.positions.empty(); }
};

/// The bytes of a checkpoint file.
std::string format_progress(const Input& input, Progress progress);

/// @throws InvalidInput if the file is damaged, or `input` cannot go on from it as if it had never stopped.
Progress read_progress(const Input& input, const std::filesystem::path& checkpoint);

}  // namespace lanewise::app
