/// @file
/// The shapes of the host-called sorts, measured on an H100.
#pragma once

#include <array>

namespace lanewise::detail {

template <class Bits>
struct SortTuning {
  static constexpr bool wide = sizeof(Bits) == 8;

  /// Items in a lane when segments share a warp. The longer form serves mean lengths that would leave nearly half of
  /// the shorter one's lanes idle, or exceed them.
  static constexpr int packed_items = 16;
  static constexpr int longer_packed_items = wide ? packed_items : 24;
  static constexpr int packed_threads = 128;
  /// Warp-loads of segments that one warp takes on; its last one is part full.
  static constexpr int packed_rounds = 6;

  /// Segments too long for a warp go to the smallest of these tiles, so that few threads idle.
  static constexpr std::array segment_tiles{1024, 2048, 4096, 8192};
  /// With more items in a thread, two large tiles share a multiprocessor and hide each other's waits.
  static constexpr int segment_items(int tile) { return wide || tile == segment_tiles.front() ? 8 : 16; }

  /// Items in a thread of a sample sort: as many as fit the registers of the largest block.
  static constexpr int sample_items = wide ? 8 : 12;
  /// Smaller tiles would give too few samples, and too many pieces to look for.
  static constexpr int smallest_tile = 1024;
  static constexpr int smallest_bucket = 512;
  /// A bucket's mean size over a block's capacity. Buckets spread by an eighth, and one that overflows takes twice as
  /// long.
  static constexpr double bucket_fill = 0.66;
  /// More would hold up the one block that sorts them.
  static constexpr int samples_per_bucket = 32;
  /// Beyond this many buckets for each multiprocessor, the vendor's radix sort is faster. It takes a pass for 8 bits.
  static constexpr int most_waves(int bits) { return 1 << (bits - 1) / 8; }
  /// Up to here, small blocks are the quicker: each warp pays for the barriers and sums, however few keys it has.
  static constexpr int most_for_small_blocks = 1 << 16;
  /// Up to here, one block beats two launches.
  static constexpr int most_in_one_block = 6144;
  /// Up to here, counting the keys that go before each key with the whole device beats one block.
  static constexpr int most_counted = 4096;
};

}  // namespace lanewise::detail
