/// @file
/// Kernels that exchange or sort tiles in registers, round after round. It includes nothing of Lanewise, so that the
/// peers' slow builds are seldom repeated.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::bench {

enum class TileWork { exchange, u32, u32_pairs, u64, f32 };

struct TileRun {
  void* stream;
  int blocks;
  int rounds;
  bool skewed;
  std::uint32_t seed;
  std::uint64_t* sink;  ///< for a word that means nothing
  /// If not null, these get the first block's keys as the last round found and left them, and its values, which
  /// start as the keys' positions.
  std::uint64_t* keys_before;
  std::uint64_t* keys_after;
  std::uint64_t* values_after;
};

/// One shape of one library's kernel.
struct TileContender {
  std::string library;
  std::string shape;
  TileWork work;
  int size;  ///< that it competes at: items in a lane for an exchange, else the keys in a tile rounded up
  int threads;
  int items;
  int tile_threads;
  void (*launch)(const TileRun& run);
};

/// Each library's source files add to this as the program starts.
std::vector<TileContender>& tile_contenders();

}  // namespace lanewise::bench
