/// @file
/// Platforms, and the devices that they offer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

/// Where kernels run.
enum class Platform { cpu, cuda, hip, emulator };

/// "cpu", "cuda", "hip" or "emulator".
std::string_view name_of(Platform platform);

/// The order in which the emulator runs blocks, warps and lanes. A correct kernel gives one result in all of them.
enum class Schedule { forward, reverse, shuffled };

/// The shape of an emulated GPU.
struct EmulatorOptions {
  int lanes = 32;  ///< 8, 16, 32 or 64
  Schedule schedule = Schedule::forward;
  std::uint32_t seed = 1;  ///< of the shuffled schedule
};

/// A processor and its limits.
struct Device {
  Platform platform = Platform::cpu;
  int index = 0;  ///< among the devices of its platform
  std::string name;
  std::string architecture;  ///< such as "sm_90" or "gfx90a"
  int lanes = 1;             ///< per warp, as the device reports it; 1 on the CPU
  int multiprocessors = 1;   ///< threads on the CPU
  int max_block_threads = 1;
  std::size_t shared_bytes = 0;  ///< the most that one block can have
  std::size_t memory_bytes = 0;  ///< the most that a Stream made on this object allocates; lower it for a budget
  Schedule schedule = Schedule::forward;  ///< emulator only
  std::uint32_t seed = 1;                 ///< emulator only
};

/// The GPUs that this build can use, then the CPU. A missing driver means no GPUs, not an error.
std::vector<Device> devices();

/// The first GPU, or the CPU where there is none.
Device best_device();

/// A device of one platform.
/// @throws Error if the build lacks the platform or the machine lacks the device; the message says which.
Device find_device(Platform platform, int index = 0);

/// A GPU emulated on the CPU, for testing kernels at any warp width.
Device emulator_device(EmulatorOptions options = {});

}  // namespace lanewise
