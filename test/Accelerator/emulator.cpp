// The faults that the emulator exposes.
#include <set>

#include "support/kernels.hpp"

using namespace lanewise;
using test::check_throws;

namespace {

enum class Fault { none, early_return, mixed_collectives, partial_barrier };

struct Faulty {
  int* out;
  Fault fault;

  template <class Context>
  void operator()(Context context) const {
    const bool odd_one = context.block() == 1 && context.thread() == 69;
    if (odd_one && fault == Fault::early_return) return;
    if (odd_one && fault == Fault::mixed_collectives) static_cast<void>(ballot(context, true));
    out[context.thread()] = shuffle_xor(context, context.thread(), 1);
    if (!odd_one || fault != Fault::partial_barrier) context.barrier();
  }
};

/// Each thread reads what the thread `distance` after it wrote.
struct PassAlong {
  int* out;
  int distance;
  bool with_barrier;

  template <class Context>
  void operator()(Context context) const {
    shared<int>(context)[context.thread()] = context.thread();
    if (with_barrier) context.barrier();
    out[context.thread()] = shared<int>(context)[(context.thread() + distance) % context.threads()];
  }
};

std::size_t distinct_results(int distance, bool with_barrier) {
  std::set<std::vector<int>> results;
  for (const Schedule schedule : {Schedule::forward, Schedule::reverse, Schedule::shuffled}) {
    Stream stream{emulator_device({.lanes = test::device().lanes, .schedule = schedule})};
    std::vector<int> out(256);
    launch<compiled_platform>(stream, {1, 256, 256 * sizeof(int)}, PassAlong{out.data(), distance, with_barrier});
    results.insert(out);
  }
  return results.size();
}

}  // namespace

BOOST_AUTO_TEST_CASE(collectives_that_some_threads_miss_are_reported) {
  const auto run = [](Fault fault) { return test::transformed<Faulty>({2, 128}, std::vector<int>(128), fault); };
  check_throws<DivergentCollective>([&] { run(Fault::early_return); }, "thread 69 never reaches: it has returned");
  check_throws<DivergentCollective>([&] { run(Fault::mixed_collectives); }, "a ballot");
  check_throws<DivergentCollective>([&] { run(Fault::partial_barrier); }, "of block 1 waits at a barrier");
  BOOST_TEST(run(Fault::none)[69] == 68);
}

BOOST_AUTO_TEST_CASE(schedules_expose_a_missing_barrier) {
  for (const int distance : {1, 64}) {
    BOOST_TEST(distinct_results(distance, true) == 1U);
    BOOST_TEST(distinct_results(distance, false) > 1U);
  }
}

BOOST_AUTO_TEST_CASE(only_real_widths_are_emulated) {
  check_throws<InvalidInput>([] { emulator_device({.lanes = 24}); }, "not 24");
}
