// OpenClSorter on a user's own queue and buffers.
#include <numeric>

#include <lanewise/Generator/host/opencl_calls.hpp>
#include <lanewise/Generator/opencl_sorter.hpp>

#include "device.hpp"

using namespace lanewise;
using namespace lanewise::generator;
using namespace lanewise::generator::detail::opencl;
using namespace lanewise::test;

BOOST_FIXTURE_TEST_SUITE(opencl_host, OnRig, *boost::unit_test::precondition(Only{Target::opencl}))

BOOST_AUTO_TEST_CASE(the_example_in_the_manual) {
  rig->put(Rig::keys, std::vector{3.0F, 1.0F, 2.0F, 0.0F, 5.0F, 4.0F, 0.0F, 0.0F});
  rig->put(Rig::values, std::vector{10, 11, 12, -1, 13, 14, -1, -1});
  rig->put(Rig::counts, std::vector{3, 2});
  auto* const queue = static_cast<cl_command_queue>(rig->queue());
  auto* const distances = static_cast<cl_mem>(rig->buffer(Rig::keys));
  auto* const atoms = static_cast<cl_mem>(rig->buffer(Rig::values));
  auto* const counts = static_cast<cl_mem>(rig->buffer(Rig::counts));
#include "opencl.inc"
  BOOST_TEST(rig->get<int>(Rig::values, 8) == (std::vector{11, 12, 10, -1, 14, 13, -1, -1}));
  check_throws<InvalidInput>([&] { sorter.sort({distances}, {4}); }, "the values need 16 bytes");
}

BOOST_AUTO_TEST_CASE(a_queue_that_is_out_of_order) {
  auto* const usual = static_cast<cl_command_queue>(rig->queue());
  const auto queue =
      make("make a queue", clReleaseCommandQueue, clCreateCommandQueue,
           info<cl_context>(clGetCommandQueueInfo, usual, CL_QUEUE_CONTEXT),
           info<cl_device_id>(clGetCommandQueueInfo, usual, CL_QUEUE_DEVICE), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::vector<int> keys(50'000);
  std::iota(keys.rbegin(), keys.rend(), 0);
  rig->put(Rig::keys, keys);
  OpenClSorter sorter{queue.get(), {.keys_per_lane = 1, .warps = 1}};
  sorter.sort({static_cast<cl_mem>(rig->buffer(Rig::keys))}, {std::ssize(keys)});
  check(clFinish(queue.get()), "finish");
  std::ranges::sort(keys);
  BOOST_TEST((rig->get<int>(Rig::keys, keys.size()) == keys));
}

BOOST_AUTO_TEST_CASE(no_queue) {
  check_throws<InvalidInput>([] { const OpenClSorter sorter{nullptr}; }, "needs a command queue");
}

BOOST_AUTO_TEST_SUITE_END()
