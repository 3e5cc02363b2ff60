#include <chrono>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise::detail {

using Clock = std::chrono::steady_clock;

void HostQueue::copy(void* to, const void* from, std::size_t bytes) {
  submit([=] { std::memmove(to, from, bytes); });
}

void HostQueue::zero(void* target, std::size_t bytes) {
  submit([=] { std::memset(target, 0, bytes); });
}

void HostQueue::wait_until_idle() {
  if (capturing()) throw Error{"waiting for a stream: it is capturing a graph"};
}

std::shared_ptr<void> HostQueue::record() {
  auto time = std::make_shared<Clock::time_point>();
  submit([time] { *time = Clock::now(); });
  return time;
}

double HostQueue::seconds_between(void* start, void* end) {
  return std::chrono::duration<double>(*static_cast<Clock::time_point*>(end) - *static_cast<Clock::time_point*>(start))
      .count();
}

void HostQueue::begin_capture() {
  if (capturing()) throw Error{"starting to capture a graph: the stream is capturing one already"};
  captured_.emplace();
}

std::function<void()> HostQueue::end_capture() {
  auto steps = std::exchange(captured_, std::nullopt).value_or(std::vector<std::function<void()>>{});
  return [this, steps = std::move(steps)] {
    for (const auto& step : steps) submit(step);
  };
}

Allocation HostQueue::try_allocate(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : cache_line;
  auto* const memory = static_cast<std::byte*>(std::aligned_alloc(alignment, round_up(bytes, alignment)));
  if (memory == nullptr) return {};
  // Huge pages spare scattered accesses their address translations. It is only advice, so a refusal does no harm.
  if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  constexpr int garbage = 0xA5;  // a GPU does not hand out zeros either
  if (device().platform == Platform::emulator) std::memset(memory, garbage, bytes);
  return {memory, [](std::byte* data) { std::free(data); }};
}

Allocation HostQueue::allocate_mapped(std::size_t bytes) {
  Allocation memory = try_allocate(bytes);
  if (!memory) throw OutOfMemory{bytes, device().name};
  return memory;
}

}  // namespace lanewise::detail
