#include "run/background_writer.hpp"

#include <utility>

namespace lanewise::app {

BackgroundWriter::BackgroundWriter(std::size_t capacity) : capacity_{capacity}, thread_{[this] { work(); }} {}

BackgroundWriter::~BackgroundWriter() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundWriter::post(std::function<void()> job) {
  const std::unique_lock lock = wait_for_fewer_than(capacity_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void BackgroundWriter::wait_until_idle() { wait_for_fewer_than(1); }

void BackgroundWriter::throw_if_failed() { wait_for_fewer_than(capacity_ + 1); }

std::unique_lock<std::mutex> BackgroundWriter::wait_for_fewer_than(std::size_t count) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return failure_ || jobs_.size() < count; });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void BackgroundWriter::work() {
  std::unique_lock lock{mutex_};
  while (!failure_) {
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const std::function<void()> job = std::move(jobs_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace lanewise::app
