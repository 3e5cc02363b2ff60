/// @file
/// The shape of a kernel launch.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanewise/Constants/block_size.hpp>

namespace lanewise {

/// How many threads run a kernel.
struct LaunchShape {
  std::int64_t blocks = 1;
  int threads = constants::block_threads<constants::BlockSize::tiny>;  ///< in a block; a whole number of warps
  std::size_t shared_bytes = 0;                                        ///< in a block; see lanewise::shared
  /// Where the device can, the blocks are placed while the kernel before still runs, and wait there. That saves a
  /// microsecond or two, but they inherit its split of cache and shared memory: it suits short kernels.
  bool early = false;
};

namespace detail {

/// A kernel may declare `static constexpr int max_threads`, the largest block that it is launched with.
template <class Kernel>
inline constexpr int max_threads_of = constants::block_threads<constants::BlockSize::small>;
template <class Kernel>
  requires requires { Kernel::max_threads; }
inline constexpr int max_threads_of<Kernel> = Kernel::max_threads;

/// A kernel may declare `static constexpr int min_blocks`: that many of its largest blocks must fit on a
/// multiprocessor, which limits its registers.
template <class Kernel>
inline constexpr int min_blocks_of = 0;
template <class Kernel>
  requires requires { Kernel::min_blocks; }
inline constexpr int min_blocks_of<Kernel> = Kernel::min_blocks;

}  // namespace detail
}  // namespace lanewise
