/// @file
/// What the generated sorts are timed beside. All sort 32-bit keys in place, and wait. Values may be null.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::bench {

/// Takes a `cl_command_queue` and two `cl_mem`s.
void boost_compute_sort(void* queue, void* keys, void* values, std::int64_t count);

/// One shape of a CUDA kernel that loads tiles, sorts them with Lanewise's headers and stores them.
struct NativeTileSort {
  std::string shape;
  int tile;
  bool pairs;
  void (*run)(void* stream, void* keys, void* values, std::int64_t tiles);  ///< `tiles` must fill whole blocks
};

/// A build with CUDA adds to this as the program starts.
std::vector<NativeTileSort>& native_tile_sorts();

}  // namespace lanewise::bench
