/// @file
/// Launching kernels.
///
/// A kernel is a trivially copyable functor with `template <class Context> LANEWISE_DEVICE void operator()(Context)
/// const`. Its source is compiled once for each platform, and launches it with `launch<compiled_platform>`.
#pragma once

#include <limits>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/launch_shape.hpp>
#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Accelerator/warp.hpp>

#if defined(__CUDACC__) || defined(__HIP__)
#include <lanewise/Accelerator/gpu_launch.hpp>
#endif
#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/emulator.hpp>
#include <lanewise/Accelerator/host_queue.hpp>

namespace lanewise {

/// The platform that this source file is being compiled for. A host compiler targets the CPU, or the emulator if
/// `LANEWISE_EMULATE` is defined.
#if defined(__HIP__)
constexpr Platform compiled_platform = Platform::hip;
#elif defined(__CUDACC__)
constexpr Platform compiled_platform = Platform::cuda;
#elif defined(LANEWISE_EMULATE)
constexpr Platform compiled_platform = Platform::emulator;
#else
constexpr Platform compiled_platform = Platform::cpu;
#endif

namespace detail {

// Defined by a GPU compiler alone.
template <Platform P>
struct GpuLauncher;

#if defined(__CUDACC__) || defined(__HIP__)
template <>
struct GpuLauncher<compiled_platform> {
  template <class Kernel>
  static void launch(Queue& queue, const LaunchShape& shape, const Kernel& kernel) {
    launch_on_gpu(queue, shape, kernel);
  }
  template <class Kernel>
  static int resident_blocks(const Device& device, int threads, std::size_t shared_bytes) {
    return gpu_resident_blocks<Kernel>(device, threads, shared_bytes);
  }
};
#endif

/// @throws InvalidInput if the stream is on another platform.
void require_platform(const Stream& stream, Platform platform);

/// @throws InvalidInput if the device or the kernel cannot take the shape.
void require_shape(const Device& device, const LaunchShape& shape, int max_threads);

template <class Body>
struct ForEach {
  static constexpr int max_threads = max_threads_of<Body>;
  static constexpr int min_blocks = min_blocks_of<Body>;

  std::int64_t count;
  Body body;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const std::int64_t index = global_thread(context);
    if (index < count) body(index);
  }
};

/// A loop body may declare `static constexpr int cpu_grain`, the number of indices worth a thread's while.
template <class Body>
inline constexpr int cpu_grain_of = 4096;
template <class Body>
  requires requires { Body::cpu_grain; }
inline constexpr int cpu_grain_of<Body> = Body::cpu_grain;

}  // namespace detail

/// Queues a kernel on a GPU or the emulator.
template <Platform P, class Kernel>
void launch(Stream& stream, const LaunchShape& shape, const Kernel& kernel) {
  static_assert(P != Platform::cpu, "the CPU has no warps: use for_each, or the emulator");
  static_assert(std::is_trivially_copyable_v<Kernel>, "a kernel is copied to the device: give it plain views");
  detail::require_platform(stream, P);
  detail::require_shape(stream.device(), shape, detail::max_threads_of<Kernel>);
  if (shape.blocks == 0) return;
  if constexpr (P == Platform::emulator) {
    detail::launch_on_host(stream,
                           [&device = stream.device(), shape, kernel] { detail::emulate(device, shape, kernel); });
  } else {
    detail::GpuLauncher<P>::launch(stream.queue(), shape, kernel);
  }
}

/// How many blocks of a kernel the whole device runs at once.
template <Platform P, class Kernel>
int resident_blocks(const Device& device, int threads, std::size_t shared_bytes = 0) {
  if (threads > detail::max_threads_of<Kernel> || threads > device.max_block_threads) return 0;
  if (shared_bytes > device.shared_bytes) return 0;
  if constexpr (P == Platform::emulator) {
    return device.multiprocessors * (device.max_block_threads / threads);
  } else {
    return device.multiprocessors *
           detail::GpuLauncher<P>::template resident_blocks<Kernel>(device, threads, shared_bytes);
  }
}

/// A shape with at least `threads` threads in all, from the block tier with the best occupancy. Of equally good
/// tiers it takes the largest that still fills the device.
template <Platform P, class Kernel>
LaunchShape shape_for(const Device& device, std::int64_t threads, std::size_t shared_bytes_per_thread = 0) {
  LaunchShape best;
  int best_resident = -1;
  for (const constants::BlockSize tier : constants::block_tiers) {
    const int size = static_cast<int>(tier);
    const bool fills_device = threads >= std::int64_t{device.multiprocessors} * device.max_block_threads;
    if (best_resident >= 0 && !fills_device) break;
    const int resident = size * resident_blocks<P, Kernel>(device, size, size * shared_bytes_per_thread);
    if (best_resident >= 0 && (resident == 0 || resident < best_resident)) continue;
    best = {divide_up(threads, size), size, size * shared_bytes_per_thread};
    best_resident = resident;
  }
  return best;
}

/// Queues `body(index)` for each index below `count`, in any order, on any platform.
template <Platform P, class Body>
void for_each(Stream& stream, std::int64_t count, const Body& body) {
  if constexpr (P == Platform::cpu) {
    detail::require_platform(stream, P);
    detail::launch_on_host(stream, [threads = stream.device().multiprocessors, count, body] {
      detail::parallel_ranges(threads, count, detail::cpu_grain_of<Body>, [&](std::int64_t begin, std::int64_t end) {
        const Body own = body;  // a copy that stores through pointers cannot alias
        for (std::int64_t index = begin; index < end; ++index) own(index);
      });
    });
  } else {
    using Kernel = detail::ForEach<Body>;
    LaunchShape shape = shape_for<P, Kernel>(stream.device(), count);
    shape.early = shape.blocks <= 4 * stream.device().multiprocessors;
    launch<P>(stream, shape, Kernel{count, body});
  }
}

}  // namespace lanewise
