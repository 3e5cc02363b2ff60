/// @file
/// Checkpoints, from which a simulation goes on bitwise as if it had never stopped.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise {

/// What a checkpoint file holds.
struct Checkpoint {
  std::uint64_t fingerprint = 0;  ///< of the system, to be compared by whoever resumes
  SimulationState state = {};
  std::string notes = {};  ///< any bytes of the caller's own
};

/// A hash of every atom and term. It is the same on every machine and in every release.
std::uint64_t fingerprint(const Topology& topology);

/// A hash of each atom's species and of the masses. The cell, positions and velocities play no part.
std::uint64_t fingerprint(const System& system);

/// A hash of any bytes, such as settings that must not change.
std::uint64_t fingerprint(std::string_view bytes);

/// The bytes of a checkpoint file, with its version and checksum.
std::string format_checkpoint(const Checkpoint& checkpoint);

/// Reads a checkpoint of this or any earlier release.
/// @throws InvalidInput naming the file, if it is no checkpoint, is cut short or damaged, or is of a later release.
Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace lanewise
