/// @file
/// The queue of the CPU and emulator platforms, which run work at once unless it is being captured.
#pragma once

#include <optional>
#include <utility>

#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::detail {

class HostQueue final : public Queue {
 public:
  using Queue::Queue;

  /// Runs or captures `work`, whatever the gate says.
  template <class Work>
  void submit(Work work) {
    if (captured_) {
      captured_->emplace_back(std::move(work));
    } else {
      work();
    }
  }

  [[nodiscard]] void* native() const override { return nullptr; }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void zero(void* target, std::size_t bytes) override;
  void wait_until_idle() override;
  std::shared_ptr<void> record() override;
  void wait_for(void* /*event*/) override {}
  void wait_on_host(void* /*event*/) override {}
  double seconds_between(void* start, void* end) override;
  void begin_capture() override;
  std::function<void()> end_capture() override;
  [[nodiscard]] bool capturing() const override { return captured_.has_value(); }

 private:
  Allocation try_allocate(std::size_t bytes) override;
  Allocation allocate_mapped(std::size_t bytes) override;

  std::optional<std::vector<std::function<void()>>> captured_;
};

/// Queues host code as a kernel on a CPU or emulator stream: graphs capture it and gates apply to it.
template <class Work>
void launch_on_host(Stream& stream, Work work) {
  auto& queue = static_cast<HostQueue&>(stream.queue());
  queue.submit([gate = queue.gate, work = std::move(work)] {
    if (gate == nullptr || *gate != 0) work();
  });
}

}  // namespace lanewise::detail
