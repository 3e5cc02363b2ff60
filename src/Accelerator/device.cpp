#include <array>
#include <bit>
#include <fstream>

#include <omp.h>
#include <unistd.h>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Constants/block_size.hpp>

namespace lanewise {
namespace {

std::string processor_name() {
  std::ifstream info{"/proc/cpuinfo"};
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::size_t host_memory() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::vector<Device> devices_of(Platform platform) {
  return dispatch(platform, []<Platform P>() -> std::vector<Device> {
    if constexpr (P == Platform::cpu) {
      return {{.name = processor_name(),
               .architecture = detail::has_wide_vectors() ? "x86-64-v3" : "baseline",
               .multiprocessors = omp_get_max_threads(),
               .memory_bytes = host_memory()}};
    } else if constexpr (P == Platform::emulator) {
      return {emulator_device()};
    } else {
      return detail::gpu_devices<P>();
    }
  });
}

}  // namespace

std::string_view name_of(Platform platform) {
  constexpr std::array names{"cpu", "cuda", "hip", "emulator"};
  return names.at(static_cast<std::size_t>(platform));
}

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const Platform platform : {Platform::cuda, Platform::hip, Platform::cpu}) {
    if (!is_built(platform)) continue;
    for (Device& device : devices_of(platform)) all.push_back(std::move(device));
  }
  return all;
}

Device best_device() { return devices().front(); }

Device find_device(Platform platform, int index) {
  const std::vector<Device> found = devices_of(platform);
  const std::string name{name_of(platform)};
  if (found.empty()) throw Error{"no " + name + " device: this machine has no such GPU, or no driver new enough"};
  if (index < 0 || index >= std::ssize(found)) {
    throw InvalidInput{"no " + name + " device " + std::to_string(index) + ": this machine has " +
                       std::to_string(found.size())};
  }
  return found[index];
}

Device emulator_device(EmulatorOptions options) {
  if (!is_built(Platform::emulator)) throw Error{"this build of Lanewise has no emulator platform"};
  if (options.lanes < 8 || options.lanes > 64 || !std::has_single_bit(static_cast<unsigned>(options.lanes))) {
    throw InvalidInput{"the emulator has 8, 16, 32 or 64 lanes, not " + std::to_string(options.lanes)};
  }
  return {.platform = Platform::emulator,
          .name = "emulator with " + std::to_string(options.lanes) + " lanes",
          .architecture = "fibers",
          .lanes = options.lanes,
          .multiprocessors = 2,
          .max_block_threads = constants::block_threads<constants::BlockSize::large>,
          .shared_bytes = std::size_t{64} << 10,  // AMD's limit: a kernel that fits here fits everywhere
          .memory_bytes = host_memory(),
          .schedule = options.schedule,
          .seed = options.seed};
}

}  // namespace lanewise
