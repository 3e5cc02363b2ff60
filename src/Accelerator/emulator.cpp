#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <lanewise/Accelerator/emulator.hpp>

namespace lanewise::detail {

/// Runs one block at a time. Threads that a collective releases run next, so each warp gets as far ahead of the
/// others as barriers allow: the schedule that is most likely to expose a missing one.
class EmulatedBlock {
 public:
  using Body = std::function<void(const EmulatedThread&)>;

  void run(const Device& device, const LaunchShape& shape, const Body& body) {
    device_ = &device;
    body_ = &body;
    random_.seed(device.seed);
    size_ = shape.threads;
    while (std::ssize(fibers_) < size_) add_fiber();
    // Allocated to size, so that AddressSanitizer sees an overrun.
    std::vector<Quad> shared((shape.shared_bytes + sizeof(Quad) - 1) / sizeof(Quad));
    std::vector<int> blocks(shape.blocks);
    std::iota(blocks.begin(), blocks.end(), 0);
    arrange(blocks.begin(), blocks.end());
    try {
      for (const int block : blocks) {
        std::fill(shared.begin(), shared.end(), Quad{{garbage, garbage}});
        for (int thread = 0; thread < size_; ++thread) {
          fibers_[thread].state = {
              this, thread, size_, block, static_cast<int>(shape.blocks), reinterpret_cast<std::byte*>(shared.data())};
        }
        run_block();
      }
    } catch (...) {
      fibers_.clear();  // unwinds the threads that are still inside the kernel
      ready_.clear();
      throw;
    }
  }

  std::uint64_t join(int thread, const Collective& collective) {
    Fiber& own = fibers_[thread];
    own.waiting = &collective;
    const int first = thread - thread % collective.width;
    int& arrived = fibers_[first].arrived[tally_of(collective)];
    if (++arrived == collective.width) {
      arrived = 0;
      complete(first, collective);
    }
    suspend(own);
    return own.votes;
  }

 private:
  struct alignas(16) Quad {
    std::array<std::uint64_t, 2> words;
  };
  static constexpr std::uint64_t garbage = 0xA5A5A5A5A5A5A5A5;
  static constexpr std::size_t stack_bytes = std::size_t{256} << 10;
  static constexpr int barrier_tally = constants::AmdCdnaWarp::bits + 1;

  struct Fiber {
    boost::context::fiber context;
    EmulatedThread state{};
    const Collective* waiting = nullptr;
    std::uint64_t votes = 0;
    std::array<int, barrier_tally + 1> arrived{};  // in the groups that start at this thread, by their width
  };

  static int tally_of(const Collective& collective) {
    return collective.kind == Collective::Kind::barrier ? barrier_tally
                                                        : std::countr_zero(static_cast<unsigned>(collective.width));
  }

  /// Fibers are slow to make, so each one serves every block that follows.
  void add_fiber() {
    Fiber& fiber = fibers_.emplace_back();
    fiber.context = {std::allocator_arg, boost::context::protected_fixedsize_stack{stack_bytes},
                     [this, &fiber](boost::context::fiber&& caller) -> boost::context::fiber {
                       *resumer_ = std::move(caller);
                       for (;;) {
                         try {
                           (*body_)(fiber.state);
                         } catch (const std::exception&) {
                           failure_ = std::current_exception();
                         }
                         ++finished_;
                         suspend(fiber);
                       }
                     }};
  }

  /// Passes control to the next thread that is ready, or to run_block() if there is none.
  void suspend(Fiber& own) {
    boost::context::fiber* next = &scheduler_;
    if (!ready_.empty() && !failure_) {
      next = &fibers_[ready_.back()].context;
      ready_.pop_back();
    }
    if (next != &own.context) switch_to(*next, own.context);
  }

  void switch_to(boost::context::fiber& next, boost::context::fiber& own) {
    resumer_ = &own;
    boost::context::fiber previous = std::move(next).resume();
    *resumer_ = std::move(previous);
  }

  void run_block() {
    finished_ = 0;
    release(0, size_);
    const int first = ready_.back();
    ready_.pop_back();
    switch_to(fibers_[first].context, scheduler_);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    if (finished_ < size_) report_deadlock();
  }

  void complete(int first, const Collective& collective) {
    const int end = first + collective.width;
    std::uint64_t votes = 0;
    for (int thread = first; thread < end; ++thread) {
      const Collective& part = *fibers_[thread].waiting;
      if (part.kind != collective.kind || part.bytes != collective.bytes) {
        throw DivergentCollective{place(thread) + " is at " + describe(part) + " while another lane is at " +
                                  describe(collective)};
      }
    }
    for (int thread = first; thread < end; ++thread) {
      const Collective& part = *fibers_[thread].waiting;
      if (part.kind == Collective::Kind::shuffle) {
        std::memcpy(part.result, fibers_[first + part.operand].waiting->value, part.bytes);
      } else {
        votes |= static_cast<std::uint64_t>(part.operand) << ((thread - first) % 64);
      }
    }
    for (int thread = first; thread < end; ++thread) {
      fibers_[thread].votes = votes;
      fibers_[thread].waiting = nullptr;
    }
    release(first, end);
  }

  /// Makes threads ready, warp by warp; the back of the list runs first.
  void release(int first, int end) {
    const int lanes = std::min(device_->lanes, end - first);
    warps_.clear();
    for (int warp = end - lanes; warp >= first; warp -= lanes) warps_.push_back(warp);
    arrange(warps_.begin(), warps_.end());
    for (const int warp : warps_) {
      // A random XOR of the lane numbers puts either lane of any two first half the time, and is quick.
      const int flip = device_->schedule == Schedule::forward   ? lanes - 1
                       : device_->schedule == Schedule::reverse ? 0
                                                                : static_cast<int>(random_() >> 8) & (lanes - 1);
      for (int lane = 0; lane < lanes; ++lane) ready_.push_back(warp + (lane ^ flip));
    }
  }

  void arrange(std::vector<int>::iterator begin, std::vector<int>::iterator end) {
    if (device_->schedule == Schedule::reverse) std::reverse(begin, end);
    if (device_->schedule == Schedule::shuffled) std::shuffle(begin, end, random_);
  }

  [[nodiscard]] std::string place(int thread) const {
    return "thread " + std::to_string(thread) + " of block " + std::to_string(fibers_[thread].state.block);
  }

  static std::string describe(const Collective& collective) {
    constexpr std::array names{"a shuffle", "a ballot", "a warp sync", "a barrier"};
    return names.at(static_cast<std::size_t>(collective.kind)) +
           (collective.bytes > 0 ? " of " + std::to_string(collective.bytes) + " bytes" : "") + " over " +
           std::to_string(collective.width) + " threads";
  }

  [[noreturn]] void report_deadlock() const {
    // The narrowest collective is the cause; wider ones wait for the threads that are stuck in it.
    int stuck = -1;
    for (int thread = 0; thread < size_; ++thread) {
      const Collective* waiting = fibers_[thread].waiting;
      if (waiting != nullptr && (stuck < 0 || tally_of(*waiting) < tally_of(*fibers_[stuck].waiting))) stuck = thread;
    }
    const Collective& collective = *fibers_[stuck].waiting;
    int absent = stuck - stuck % collective.width;
    while (fibers_[absent].waiting != nullptr && tally_of(*fibers_[absent].waiting) == tally_of(collective)) ++absent;
    const Collective* instead = fibers_[absent].waiting;
    throw DivergentCollective{place(stuck) + " waits at " + describe(collective) + " that thread " +
                              std::to_string(absent) + " never reaches: it " +
                              (instead != nullptr ? "waits at " + describe(*instead) : "has returned")};
  }

  const Device* device_ = nullptr;
  const Body* body_ = nullptr;
  int size_ = 0;
  int finished_ = 0;
  std::exception_ptr failure_;
  std::minstd_rand random_;
  std::vector<int> ready_;
  std::vector<int> warps_;
  boost::context::fiber scheduler_;
  boost::context::fiber* resumer_ = nullptr;  // where the fiber that gave up control is kept
  std::deque<Fiber> fibers_;
};

std::uint64_t EmulatedThread::join(const Collective& collective) const { return owner->join(thread, collective); }

void run_emulated(const Device& device, const LaunchShape& shape, const EmulatedBlock::Body& body) {
  thread_local EmulatedBlock block;
  block.run(device, shape, body);
}

}  // namespace lanewise::detail
