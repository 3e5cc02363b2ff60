/// @file
/// Ordered queues of work on a device, with events and graphs.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <lanewise/Accelerator/device.hpp>

namespace lanewise {

namespace detail {
class Queue;
}

/// A point in a stream's work.
class Event {
 public:
  /// Waits for the work before the event.
  void synchronize() const;

  /// Waits for the event, and returns the device's time since an earlier one.
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  friend class Stream;
  Event(std::shared_ptr<detail::Queue> queue, std::shared_ptr<void> handle);

  std::shared_ptr<detail::Queue> queue_;
  std::shared_ptr<void> handle_;
};

/// Captured work. It refers to the same buffers on every replay, so they must outlive it.
class Graph {
 public:
  /// Queues the work on the stream that captured it.
  void replay() const { replay_(); }

 private:
  friend class Stream;
  explicit Graph(std::function<void()> replay) : replay_{std::move(replay)} {}

  std::function<void()> replay_;
};

/// A queue of work on one device. Copies refer to the same queue. One thread at a time may use it.
class Stream {
 public:
  explicit Stream(const Device& device);

  /// Queues work on the caller's `cudaStream_t` or `hipStream_t`, which must outlive this object.
  Stream(const Device& device, void* native);

  /// A stream for work that may overlap this one's, and that goes first where both are ready. Order the two with
  /// events, which a capture follows. Only a GPU overlaps work: elsewhere it is this stream itself.
  [[nodiscard]] Stream side_stream() const;

  [[nodiscard]] const Device& device() const;

  /// The `cudaStream_t` or `hipStream_t`; null on other platforms.
  [[nodiscard]] void* native() const;

  /// Waits for all queued work.
  /// @throws Error if the work failed, and InvalidInput if a kernel refused its input.
  void synchronize();

  /// Marks the end of the work queued so far.
  Event record();

  /// Holds later work back until `event` has passed on another stream of the same platform.
  void wait(const Event& event);

  /// Records what `work` queues, without running it.
  Graph capture(const std::function<void()>& work);

  /// The kernels that `work` launches run only if `*gate`, in device memory, is nonzero when their turn comes.
  /// The host does not wait. Copies are not gated, and gates do not nest.
  void when(const int* gate, const std::function<void()>& work);

  /// The bytes held by the buffers made on this stream and its side streams, and by their scratch space.
  [[nodiscard]] std::size_t allocated_bytes() const;

  /// The most that allocated_bytes() has been.
  [[nodiscard]] std::size_t peak_bytes() const;

  /// The platform's side of the stream, for buffers and launches.
  [[nodiscard]] detail::Queue& queue() const { return *queue_; }

 private:
  std::shared_ptr<detail::Queue> queue_;
};

}  // namespace lanewise
