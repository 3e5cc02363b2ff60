#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <span>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Accelerator/peek.hpp>

namespace lanewise::detail {

void peek_words(Stream& stream, const void* source, void* target, std::size_t bytes) {
  const std::span letters{reinterpret_cast<Letter*>(stream.queue().mailbox()), bytes / sizeof(std::uint32_t)};
  std::fill(letters.begin(), letters.end(), 0);
  dispatch(stream.device().platform, [&]<Platform P>() {
    post_to_mailbox<P>(stream, static_cast<const std::uint32_t*>(source), static_cast<int>(letters.size()));
  });
  // The letters arrive some microseconds before the driver hears of it. Long waits and failures are left to the driver.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{2};
  const auto all_here = [&] {
    return std::all_of(letters.begin(), letters.end(), [](const Letter& letter) { return load_relaxed(&letter) != 0; });
  };
  while (!all_here() && std::chrono::steady_clock::now() < deadline) {
  }
  if (!all_here()) stream.synchronize();
  std::atomic_thread_fence(std::memory_order_acquire);
  stream.queue().throw_faults();
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const auto word = static_cast<std::uint32_t>(letters[index]);
    std::memcpy(static_cast<std::byte*>(target) + index * sizeof(word), &word, sizeof(word));
  }
}

}  // namespace lanewise::detail
