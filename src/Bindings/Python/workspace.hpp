/// @file
/// The streams and memory that last from call to call. These functions need the GIL.
#pragma once

#include <cstdint>

#include "block_cache.hpp"

namespace lanewise::python {

/// Where a call runs.
struct Place {
  Platform platform = Platform::cpu;
  int device = 0;
  std::uintptr_t stream = 0;  ///< the caller's `cudaStream_t` or `hipStream_t`
  int threads = 0;            ///< on the CPU; 0 for OpenMP's choice

  bool operator==(const Place&) const = default;
};

/// What one thread keeps for one place.
struct Workspace {
  Place place;
  Stream stream;
  std::shared_ptr<BlockCache> blocks;

  /// Another handle on the same stream, with scratch space of its own, for an object that may change threads.
  [[nodiscard]] Stream separate_stream() const;
};

/// @throws Error if the build or the machine lacks the device, or the stream is capturing a graph.
Workspace workspace_at(Place place);

/// Sets the threads of later calls on the CPU; 0 leaves it to OpenMP.
void set_cpu_threads(int threads);

/// Frees the scratch space and the idle blocks of every workspace.
void release_workspaces();

}  // namespace lanewise::python
