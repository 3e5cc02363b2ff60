// Running out of memory, and not needing more of it as time goes on.
#include <malloc.h>

#include <lanewise/Accelerator/buffer.hpp>

#include "Dynamics/molecular_system.hpp"
#include "Dynamics/reference.hpp"
#include "strain/jobs.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

using Ballast = std::vector<Buffer<std::byte>>;

/// Takes all the memory that a stream can get, but for `room` bytes.
Ballast fill(Stream& stream, std::size_t room) {
  const Buffer<std::byte> spared{stream, room};
  Ballast ballast;
  for (std::size_t size = std::bit_floor(stream.device().memory_bytes); size >= 4;) {
    try {
      ballast.emplace_back(stream, size);
    } catch (const OutOfMemory&) {
      size /= 2;
    }
  }
  return ballast;
}

/// Each call starts without any memory, and then gets just what it has failed to get, so that each allocation fails.
void check_jobs_survive_a_shortage(const Device& short_device) {
  for (const Job& job : strain_jobs()) {
    Stream stream{short_device};
    int failures = 0;
    const auto results = job.run(stream, [&](const std::function<void()>& call) {
      for (std::size_t room = 0;; ++failures) {
        const std::size_t before = stream.allocated_bytes();
        const Ballast ballast = fill(stream, room);
        const std::size_t with_ballast = stream.allocated_bytes() - before;
        try {
          return call();
        } catch (const OutOfMemory& error) {
          const std::size_t kept = std::max(stream.allocated_bytes() - with_ballast, before) - before;
          room += error.bytes() > 0 ? error.bytes() : std::size_t{2} << 20;
          room -= std::min(room, kept);
        }
      }
    });
    BOOST_TEST(failures >= 5, job.name << " ran out of memory only " << failures << " times");
    BOOST_TEST((results == job.run(stream, once)), job.name << " changed after " << failures << " failures");
  }
}

void check_memory_is_flat(Stream& stream, Simulation simulation, int steps) {
  const auto in_use = [&] {
    for (int part = 0; part < 100; ++part) {
      simulation.advance(steps / 100);
      static_cast<void>(simulation.measure());
      static_cast<void>(simulation.save());
    }
    return std::pair{stream.allocated_bytes(), mallinfo2().uordblks};
  };
  const auto [device_before, host_before] = in_use();
  const auto [device_after, host_after] = in_use();
  BOOST_TEST(device_after <= device_before + device_before / 4);  // a list may still meet a longer row
  BOOST_TEST(host_after <= host_before + device_after - device_before + (256 << 10));
}

}  // namespace

BOOST_AUTO_TEST_CASE(work_goes_on_unchanged_after_each_allocation_has_failed) {
  Device budget = device();
  budget.memory_bytes = std::size_t{256} << 20;
  check_jobs_survive_a_shortage(budget);
}

BOOST_AUTO_TEST_CASE(work_goes_on_unchanged_on_a_gpu_that_is_full,
                     *boost::unit_test::precondition(huge_tests_wanted) * boost::unit_test::precondition(on_gpu)) {
  Stream other{device()};
  const Ballast most = fill(other, std::size_t{512} << 20);
  check_jobs_survive_a_shortage(device());
}

BOOST_AUTO_TEST_CASE(scratch_space_ends_with_the_graph_that_held_it) {
  Stream stream{device()};
  std::optional<Graph> graph = stream.capture([&] { zero(stream, std::span(stream.queue().scratch(1000), 1000)); });
  stream.queue().scratch(32'000);
  BOOST_TEST(stream.allocated_bytes() == 34'000U);
  graph.reset();
  BOOST_TEST(stream.allocated_bytes() == 33'000U);
}

BOOST_AUTO_TEST_CASE(a_long_run_needs_no_more_memory) {
  Stream stream{device()};
  const bool is_long = huge_tests_wanted({});
  check_memory_is_flat(
      stream, {stream, hot_crystal({3, 3, 3}), plain_potential(), {.time_step = 0.005, .thermostat = Langevin{1.2, 1}}},
      is_long ? 500'000 : 10'000);
  MolecularSystem system = molecular_system(4, true);
  check_memory_is_flat(stream,
                       {stream,
                        system.start,
                        system.field,
                        {.time_step = 1, .thermostat = Langevin{300, 0.05}, .barostat = Barostat{2000}}},
                       is_long ? 50'000 : 1000);
}
