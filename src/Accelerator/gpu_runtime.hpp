/// @file
/// One spelling for the CUDA and HIP runtimes. Only a GPU compiler includes it.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include <lanewise/Accelerator/device.hpp>
#include <lanewise/Accelerator/error.hpp>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define LANEWISE_GPU(name) hip##name
#define LANEWISE_GPU_RUNTIME hip_runtime
#else
#include <cuda_runtime.h>
#define LANEWISE_GPU(name) cuda##name
#define LANEWISE_GPU_RUNTIME cuda_runtime
#endif

// A namespace for each runtime, since one program may link both.
namespace lanewise::detail::inline LANEWISE_GPU_RUNTIME {

using NativeStream = LANEWISE_GPU(Stream_t);

[[noreturn]] void throw_failure(LANEWISE_GPU(Error_t) status, std::string_view doing);

/// Throws if a runtime call failed; `doing` says what the call was for.
inline void check(LANEWISE_GPU(Error_t) status, std::string_view doing) {
  if (status != LANEWISE_GPU(Success)) throw_failure(status, doing);
}

inline constexpr int most_devices = 64;

/// Held while the driver loads or unloads code. Under Compute Sanitizer, two threads that do so can deadlock it.
inline std::mutex code_mutex;
using CodeLock = std::unique_lock<std::mutex>;

/// The driver loads code on first use, and a kernel that then found no room fails ever after.
/// @throws OutOfMemory if the current device has too little memory left to be sure of that room.
[[nodiscard]] CodeLock begin_loading(std::string_view doing);

/// Makes a device current, and restores the caller's choice afterwards.
class DeviceScope {
 public:
  explicit DeviceScope(int index) : index_{index} {
    check(LANEWISE_GPU(GetDevice)(&previous_), "asking for the current GPU");
    if (previous_ != index_) check(LANEWISE_GPU(SetDevice)(index_), "selecting a GPU");
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (previous_ != index_) static_cast<void>(LANEWISE_GPU(SetDevice)(previous_));
  }

 private:
  int index_;
  int previous_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_GPU_RUNTIME
