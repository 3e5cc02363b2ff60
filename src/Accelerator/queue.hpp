/// @file
/// What a platform implements to stand behind a Stream.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <lanewise/Accelerator/device.hpp>

namespace lanewise::detail {

/// Device memory, freed with its last owner.
using Allocation = std::shared_ptr<std::byte>;

/// The work queue of one stream, with the memory that belongs to it.
class Queue {
 public:
  explicit Queue(Device device) : device_{std::move(device)} {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] virtual void* native() const = 0;

  /// Queues a copy between any two places in host or device memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void zero(void* target, std::size_t bytes) = 0;
  virtual void wait_until_idle() = 0;

  virtual std::shared_ptr<void> record() = 0;
  virtual void wait_for(void* event) = 0;
  virtual void wait_on_host(void* event) = 0;
  virtual double seconds_between(void* start, void* end) = 0;

  virtual void begin_capture() = 0;
  /// Returns a function that queues the captured work.
  virtual std::function<void()> end_capture() = 0;
  /// True also while the owner of a native stream captures it.
  [[nodiscard]] virtual bool capturing() const = 0;

  /// Memory aligned for any type, counted in allocated_bytes().
  Allocation allocate(std::size_t bytes);
  [[nodiscard]] std::size_t allocated_bytes() const { return usage_->bytes; }
  [[nodiscard]] std::size_t peak_bytes() const { return usage_->peak; }

  /// Temporary device memory for one operation: the next call may return the same bytes.
  std::byte* scratch(std::size_t bytes);

  /// The scratch memory that captured work refers to. A Graph takes its own away.
  std::vector<Allocation> captured_scratch;

  /// Counts this queue's memory together with another's.
  void share_usage_of(const Queue& other) { usage_ = other.usage_; }

  /// A word that a kernel sets to nonzero to make the next synchronisation throw `message`, a string literal.
  int* fault_flag(std::string_view message);
  void throw_faults();

  /// Host memory that kernels can write, for one small message at a time.
  static constexpr std::size_t mailbox_bytes = 256;
  std::byte* mailbox();

  const int* gate = nullptr;  ///< see Stream::when

 protected:
  /// Null if the device has too little memory.
  virtual Allocation try_allocate(std::size_t bytes) = 0;
  /// Host memory that kernels can write.
  virtual Allocation allocate_mapped(std::size_t bytes) = 0;

 private:
  struct Usage {
    std::atomic<std::size_t> bytes = 0;  // buffers may be freed on any thread
    std::size_t peak = 0;
  };

  Device device_;
  std::shared_ptr<Usage> usage_ = std::make_shared<Usage>();
  Allocation scratch_;
  std::size_t scratch_bytes_ = 0;
  Allocation mailbox_;
  Allocation fault_flags_;
  std::vector<std::string_view> fault_messages_;
};

/// The GPUs of a platform; none without a driver.
template <Platform P>
std::vector<Device> gpu_devices();

/// A queue on a GPU: a stream of its own, which may be `urgent`, or `*native` if that is given.
template <Platform P>
std::shared_ptr<Queue> make_gpu_queue(const Device& device, void* const* native, bool urgent);

}  // namespace lanewise::detail
