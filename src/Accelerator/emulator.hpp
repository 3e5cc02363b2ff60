/// @file
/// The context of a thread on the emulator, which runs a kernel's source on the CPU with a fiber for each thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <lanewise/Accelerator/device.hpp>
#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/launch_shape.hpp>
#include <lanewise/Constants/warp.hpp>

namespace lanewise {

/// A kernel whose threads disagree about a collective: some never reach it, or reach another one.
class DivergentCollective : public Error {
 public:
  using Error::Error;
};

namespace detail {

class EmulatedBlock;

/// One thread's part in a collective.
struct Collective {
  enum class Kind { shuffle, ballot, warp_sync, barrier };
  Kind kind;
  int width;        ///< the threads that take part
  int operand = 0;  ///< the source lane, or the vote
  std::size_t bytes = 0;
  const void* value = nullptr;
  void* result = nullptr;
};

struct EmulatedThread {
  EmulatedBlock* owner;
  int thread;
  int threads;
  int block;
  int blocks;
  std::byte* shared;

  /// Suspends this thread until the others have joined, and returns their votes.
  [[nodiscard]] std::uint64_t join(const Collective& collective) const;
};

void run_emulated(const Device& device, const LaunchShape& shape,
                  const std::function<void(const EmulatedThread&)>& body);

}  // namespace detail

/// A thread's place in a launch, and the primitives under the collectives of warp.hpp.
template <int Lanes>
class EmulatorContext {
 public:
  static constexpr int lanes = Lanes;
  using Ballot = typename constants::WarpGeometry<Lanes>::Ballot;

  explicit EmulatorContext(const detail::EmulatedThread& state) : state_{&state} {}

  [[nodiscard]] int thread() const { return state_->thread; }    ///< in the block
  [[nodiscard]] int threads() const { return state_->threads; }  ///< in a block
  [[nodiscard]] int block() const { return state_->block; }
  [[nodiscard]] int blocks() const { return state_->blocks; }
  [[nodiscard]] std::byte* shared_memory() const { return state_->shared; }

  /// Waits for every thread of the block, and makes their writes visible.
  void barrier() const { static_cast<void>(barrier_any(false)); }

  /// A barrier that also tells whether any thread votes yes.
  [[nodiscard]] bool barrier_any(bool vote) const {
    return state_->join({Kind::barrier, threads(), vote ? 1 : 0}) != 0;
  }

  template <int Width, bool Xor, class T>
  [[nodiscard]] T shuffle(const T& value, int operand) const {
    static_assert(std::is_trivially_copyable_v<T>, "lanes exchange trivially copyable types only");
    T result = value;
    const int source = (Xor ? thread() ^ operand : operand) & (Width - 1);
    static_cast<void>(state_->join({Kind::shuffle, Width, source, sizeof(T), &value, &result}));
    return result;
  }

  template <int Width>
  [[nodiscard]] Ballot ballot(bool vote) const {
    return static_cast<Ballot>(state_->join({Kind::ballot, Width, vote ? 1 : 0}));
  }

  template <int Width>
  void sync() const {
    static_cast<void>(state_->join({Kind::warp_sync, Width}));
  }

 private:
  using Kind = detail::Collective::Kind;
  const detail::EmulatedThread* state_;
};

namespace detail {

template <int Lanes = constants::AmdCdnaWarp::size, class Kernel>
void emulate(const Device& device, const LaunchShape& shape, const Kernel& kernel) {
  if constexpr (Lanes > constants::IntelNarrowWarp::size) {
    if (device.lanes < Lanes) return emulate<Lanes / 2>(device, shape, kernel);
  }
  run_emulated(device, shape, [&](const EmulatedThread& thread) { kernel(EmulatorContext<Lanes>{thread}); });
}

}  // namespace detail
}  // namespace lanewise
