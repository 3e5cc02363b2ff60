#include <lanewise/Accelerator/launch.hpp>

namespace lanewise::detail {

void require_platform(const Stream& stream, Platform platform) {
  if (stream.device().platform == platform) return;
  throw InvalidInput{"launching a kernel compiled for " + std::string{name_of(platform)} + ": the stream is on " +
                     std::string{name_of(stream.device().platform)}};
}

void require_shape(const Device& device, const LaunchShape& shape, int max_threads) {
  const auto refuse = [](const std::string& why) { throw InvalidInput{"launching a kernel: " + why}; };
  const int most_threads = std::min(max_threads, device.max_block_threads);
  if (shape.threads <= 0 || shape.threads % device.lanes != 0) {
    refuse(std::to_string(shape.threads) + " threads are not whole warps of " + std::to_string(device.lanes));
  }
  if (shape.threads > most_threads) {
    refuse(std::to_string(shape.threads) + " threads in a block; the device and the kernel's max_threads allow " +
           std::to_string(most_threads));
  }
  if (shape.shared_bytes > device.shared_bytes) {
    refuse(std::to_string(shape.shared_bytes) + " bytes of shared memory; the device has " +
           std::to_string(device.shared_bytes));
  }
  if (shape.blocks < 0 || shape.blocks > std::numeric_limits<int>::max()) {
    refuse(std::to_string(shape.blocks) + " blocks; a launch has fewer than 2^31");
  }
}

}  // namespace lanewise::detail
