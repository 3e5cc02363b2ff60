/// @file
/// Warp geometry of each vendor, derived from the lane count alone.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace lanewise::constants {

/// Lane counts, shifts and masks of a warp `Lanes` wide.
template <int Lanes>
struct WarpGeometry {
  static_assert(Lanes >= 4 && Lanes <= 64 && std::has_single_bit(unsigned{Lanes}),
                "a warp has 4, 8, 16, 32 or 64 lanes");

  /// An unsigned word with a bit for each lane.
  using Ballot = std::conditional_t<(Lanes > 32), std::uint64_t, std::uint32_t>;

  static constexpr int size = Lanes;
  static constexpr int bits = std::countr_zero(unsigned{Lanes});  ///< `thread >> bits` is the thread's warp
  static constexpr int lane_mask = size - 1;                      ///< `thread & lane_mask` is the thread's lane
  static constexpr Ballot all_lanes = ~Ballot{0} >> (8 * sizeof(Ballot) - Lanes);

  static constexpr int twice_size = 2 * size;
  static constexpr int twice_bits = bits + 1;
  static constexpr int twice_mask = twice_size - 1;

  static constexpr int half_size = size / 2;
  static constexpr int half_bits = bits - 1;
  static constexpr int half_mask = half_size - 1;

  static constexpr int quarter_size = size / 4;
  static constexpr int quarter_bits = bits - 2;
  static constexpr int quarter_mask = quarter_size - 1;

  static constexpr int three_quarter_size = half_size + quarter_size;  ///< no power of two, so it has no shift
};

using NvidiaWarp = WarpGeometry<32>;      ///< Every NVIDIA GPU.
using AmdCdnaWarp = WarpGeometry<64>;     ///< AMD Instinct (CDNA) and GCN.
using AmdRdnaWarp = WarpGeometry<32>;     ///< AMD Radeon (RDNA).
using IntelWarp = WarpGeometry<16>;       ///< Intel's default sub-group.
using IntelNarrowWarp = WarpGeometry<8>;  ///< Intel, on request.
using IntelWideWarp = WarpGeometry<32>;   ///< Intel, on request.

}  // namespace lanewise::constants
