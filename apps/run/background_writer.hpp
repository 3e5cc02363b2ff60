/// @file
/// A thread that formats and writes, so that the device does not wait for the disk.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace lanewise::app {

/// Does jobs in the order given. Once one has thrown it does no more, and every call here throws that exception.
class BackgroundWriter {
 public:
  explicit BackgroundWriter(std::size_t capacity);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;

  /// Does the jobs that are left, so that a run that blows up keeps all its output.
  ~BackgroundWriter();

  /// Waits only while `capacity` jobs are unfinished.
  void post(std::function<void()> job);

  void wait_until_idle();

  void throw_if_failed();

 private:
  std::unique_lock<std::mutex> wait_for_fewer_than(std::size_t count);
  void work();

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  ///< the first may be under way
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace lanewise::app
