/// @file
/// The block sizes that kernels are written and tuned for.
#pragma once

#include <array>

#include <lanewise/Constants/warp.hpp>

namespace lanewise::constants {

/// Threads in a block. Every tier is a whole number of warps on every vendor's hardware.
enum class BlockSize { tiny = 128, small = 256, medium = 512, large = 1024 };

/// The tiers, smallest first.
inline constexpr std::array block_tiers{BlockSize::tiny, BlockSize::small, BlockSize::medium, BlockSize::large};

/// The step for scanning block sizes: the widest warp, so that no size leaves a warp part full.
inline constexpr int block_size_step = AmdCdnaWarp::size;

/// Threads in a block of the tier `Size`.
template <BlockSize Size>
inline constexpr int block_threads = static_cast<int>(Size);

/// Warps of `Lanes` lanes in a block of the tier `Size`.
template <BlockSize Size, int Lanes>
inline constexpr int block_warps = block_threads<Size> / WarpGeometry<Lanes>::size;

}  // namespace lanewise::constants
