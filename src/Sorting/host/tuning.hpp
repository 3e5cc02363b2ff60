/// @file
/// The shapes of the host-called sorts, measured on an H100.
#pragma once

#include <array>
#include <cstdlib>

namespace lanewise::detail {

inline int knob(const char* name, int fallback) {
  const char* v = std::getenv(name);
  return v ? std::atoi(v) : fallback;
}

template <class Order>
struct SortTuning {
  static constexpr bool wide = sizeof(typename Order::Bits) == 8;

  /// Items in a lane when segments share a warp. More would waste lanes on the shortest segments.
  static constexpr int packed_items = 16;
  static constexpr int packed_threads = 128;
  /// Warp-loads of segments that one warp takes on; its last one is part full.
  static constexpr int packed_rounds = 8;

  /// The most keys that a block sorts, where its shared memory allows.
  static constexpr int largest_tile = 8192;
  /// Items in a thread where throughput counts: as many as fit 128 registers.
  static constexpr int bulk_items = wide ? 16 : 32;
  /// Segments too long for a warp go to the smallest of these tiles, so that few warps idle.
  static constexpr std::array segment_tiles{2048, 4096, largest_tile};

  /// Items in a thread where a short array leaves most of the device idle, and latency counts.
  static constexpr int quick_items = 8;
  static constexpr int smallest_quick_tile = 1024;
  static constexpr int largest_quick_tile = 2048;
  /// With fewer samples for each bucket, a sample sort moves to a larger tile.
  static constexpr int samples_per_bucket = 32;
  /// The most tiles in a sample sort. Beyond, the vendor's radix sort is faster.
  static constexpr int most_tiles = 256;

  /// Up to here, counting the keys that go before each key beats sorting.
  static constexpr int most_counted = 4096;
};

}  // namespace lanewise::detail
