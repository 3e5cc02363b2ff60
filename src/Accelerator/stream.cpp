#include <utility>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Accelerator/stream.hpp>

namespace lanewise {
namespace {

std::shared_ptr<detail::Queue> make_queue(const Device& device, void* const* native, bool urgent = false) {
  return dispatch(device.platform, [&]<Platform P>() -> std::shared_ptr<detail::Queue> {
    if constexpr (P == Platform::cuda || P == Platform::hip) {
      return detail::make_gpu_queue<P>(device, native, urgent);
    } else {
      return std::make_shared<detail::HostQueue>(device);
    }
  });
}

void require_same_platform(const detail::Queue& a, const detail::Queue& b) {
  if (a.device().platform != b.device().platform) throw InvalidInput{"the event belongs to another platform"};
}

}  // namespace

Event::Event(std::shared_ptr<detail::Queue> queue, std::shared_ptr<void> handle)
    : queue_{std::move(queue)}, handle_{std::move(handle)} {}

void Event::synchronize() const {
  queue_->wait_on_host(handle_.get());
  queue_->throw_faults();
}

double Event::seconds_since(const Event& start) const {
  require_same_platform(*queue_, *start.queue_);
  synchronize();
  return queue_->seconds_between(start.handle_.get(), handle_.get());
}

Stream::Stream(const Device& device) : queue_{make_queue(device, nullptr)} {}

Stream::Stream(const Device& device, void* native) : queue_{make_queue(device, &native)} {}

Stream Stream::side_stream() const {
  Stream side = *this;
  if (device().platform == Platform::cuda || device().platform == Platform::hip) {
    side.queue_ = make_queue(device(), nullptr, true);
    side.queue_->share_usage_of(*queue_);
  }
  return side;
}

const Device& Stream::device() const { return queue_->device(); }

void* Stream::native() const { return queue_->native(); }

void Stream::synchronize() {
  queue_->wait_until_idle();
  queue_->throw_faults();
}

Event Stream::record() { return {queue_, queue_->record()}; }

void Stream::wait(const Event& event) {
  require_same_platform(*queue_, *event.queue_);
  queue_->wait_for(event.handle_.get());
}

Graph Stream::capture(const std::function<void()>& work) {
  queue_->begin_capture();
  auto of_native_graphs = std::exchange(queue_->captured_scratch, {});
  const auto take_scratch = [&] { return std::exchange(queue_->captured_scratch, std::move(of_native_graphs)); };
  try {
    work();
  } catch (...) {
    take_scratch();
    try {
      queue_->end_capture();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
    throw;
  }
  return Graph{[queue = queue_, scratch = take_scratch(), replay = queue_->end_capture()] { replay(); }};
}

void Stream::when(const int* gate, const std::function<void()>& work) {
  if (queue_->gate != nullptr) throw Error{"gating a stream: gates do not nest"};
  queue_->gate = gate;
  try {
    work();
  } catch (...) {
    queue_->gate = nullptr;
    throw;
  }
  queue_->gate = nullptr;
}

std::size_t Stream::allocated_bytes() const { return queue_->allocated_bytes(); }

std::size_t Stream::peak_bytes() const { return queue_->peak_bytes(); }

}  // namespace lanewise
