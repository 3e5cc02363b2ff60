/// @file
/// Kernel launches on CUDA and HIP. Only a GPU compiler includes it.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include <lanewise/Accelerator/gpu_context.hpp>
#include <lanewise/Accelerator/gpu_runtime.hpp>
#include <lanewise/Accelerator/launch_shape.hpp>
#include <lanewise/Accelerator/queue.hpp>

#if defined(__HIP__)
#define LANEWISE_LAUNCH_BOUNDS(Kernel) __launch_bounds__(max_threads_of<Kernel>)
#else
#define LANEWISE_LAUNCH_BOUNDS(Kernel) __launch_bounds__(max_threads_of<Kernel>, min_blocks_of<Kernel>)
#endif

namespace lanewise::detail::inline LANEWISE_GPU_RUNTIME {

template <class Kernel>
__global__ void LANEWISE_LAUNCH_BOUNDS(Kernel) run_kernel(const Kernel kernel, const int* gate) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // An early launch waits here for the kernel before it. Then the next one may be launched early in turn.
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  if (gate != nullptr && *gate == 0) return;
  const bool flat = threadIdx.y == 0 && threadIdx.z == 0 && blockDim.y == 1 && blockDim.z == 1;
  __builtin_assume(flat);
  kernel(this_block());
}

/// What is known of a kernel on one device.
struct KernelState {
  std::once_flag prepared;
  mutable std::atomic<bool> launched;  ///< its first launch loads its constants
  bool overlaps = false;               ///< it was compiled with the wait that makes an overlapping launch safe
  /// One more than the blocks that a multiprocessor holds without shared memory, by the bits of their size.
  mutable std::array<std::atomic<int>, 12> resident{};
};

/// Prepares a kernel for the current device, the first time only.
template <class Kernel>
const KernelState& prepare_kernel(const Device& device) {
  static std::array<KernelState, most_devices> states;
  KernelState& state = states.at(device.index);
  std::call_once(state.prepared, [&] {
    const CodeLock loading = begin_loading("loading a kernel");
#if !defined(__HIP__)
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, run_kernel<Kernel>), "loading a kernel for " + device.architecture);
    check(cudaFuncSetAttribute(run_kernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(device.shared_bytes - attributes.sharedSizeBytes)),
          "raising a kernel's limit on shared memory");
    state.overlaps = attributes.ptxVersion >= 90;
#endif
  });
  return state;
}

template <class Kernel>
void launch_on_gpu(Queue& queue, const LaunchShape& shape, const Kernel& kernel) {
  const DeviceScope scope{queue.device().index};
  const KernelState& state = prepare_kernel<Kernel>(queue.device());
  const CodeLock loading = state.launched ? CodeLock{} : begin_loading("loading a kernel");
  const auto stream = static_cast<NativeStream>(queue.native());
  const dim3 blocks(static_cast<unsigned>(shape.blocks));
  const dim3 threads(shape.threads);
#if defined(__HIP__)
  run_kernel<<<blocks, threads, shape.shared_bytes, stream>>>(kernel, queue.gate);
  check(hipGetLastError(), "launching a kernel");
#else
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads,  shape.shared_bytes,
                                  stream, &overlap, shape.early && state.overlaps ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, run_kernel<Kernel>, kernel, queue.gate), "launching a kernel");
#endif
  if (loading) state.launched = true;
}

template <class Kernel>
int gpu_resident_blocks(const Device& device, int threads, std::size_t shared_bytes) {
  const DeviceScope scope{device.index};
  std::atomic<int>& known =
      prepare_kernel<Kernel>(device).resident.at(significant_bits(static_cast<unsigned>(threads)));
  const bool usual = shared_bytes == 0 && (threads & (threads - 1)) == 0;
  if (usual && known > 0) return known - 1;
  int blocks = 0;
  check(LANEWISE_GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, run_kernel<Kernel>, threads, shared_bytes),
        "asking for a kernel's occupancy");
  if (usual) known = blocks + 1;
  return blocks;
}

}  // namespace lanewise::detail::inline LANEWISE_GPU_RUNTIME
