/// @file
/// The memory that a GPU's driver sets aside for the stacks of its threads.
#pragma once

#include <lanewise/Accelerator/dispatch.hpp>

namespace lanewise {
namespace detail {

template <Platform P>
void release_gpu_stacks(const Device& device);

}  // namespace detail

/// Gives back the kilobyte that CUDA reserves for each thread that a device can hold. It then grows to what each kernel
/// declares. This acts on the whole process, so call it only if no kernel there recurses. Other platforms reserve none.
inline void release_thread_stacks(const Device& device) {
  dispatch(device.platform, [&]<Platform P>() {
    if constexpr (P == Platform::cuda || P == Platform::hip) detail::release_gpu_stacks<P>(device);
  });
}

}  // namespace lanewise
