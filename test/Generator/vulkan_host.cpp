// VulkanSorter on a user's own queue, buffers and command buffers.
#include <numeric>

#include <lanewise/Generator/host/vulkan_calls.hpp>

#include "device.hpp"

using namespace lanewise;
using namespace lanewise::generator;
using namespace lanewise::test;

namespace {

struct WithFallingKeys : OnRig {
  WithFallingKeys() {
    std::iota(keys.rbegin(), keys.rend(), -500);
    rig->put(Rig::keys, keys);
    buffer = static_cast<VkBuffer>(rig->buffer(Rig::keys));
  }

  void check_keys() { BOOST_TEST((rig->get<int>(Rig::keys, keys.size()) == keys)); }

  const VulkanQueue& users = *static_cast<const VulkanQueue*>(rig->queue());
  std::vector<int> keys = std::vector<int>(1000);
  VkBuffer buffer = VK_NULL_HANDLE;
  Options small{.key = KeyType::i32, .keys_per_lane = 1, .warps = 1};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(vulkan_host, WithFallingKeys, *boost::unit_test::precondition(Only{Target::glsl}))

BOOST_AUTO_TEST_CASE(the_example_in_the_manual) {
  const auto [physical_device, device, queue, queue_family, unused] = users;
#include "vulkan.inc"
  std::ranges::sort(keys);
  check_keys();
}

BOOST_AUTO_TEST_CASE(recordings_of_two_parts_outlive_their_sorter) {
  std::vector<VulkanSorter::Recording> recordings;
  generator::detail::vulkan::Submitter{users}.run([&](VkCommandBuffer commands) {
    const VulkanSorter sorter{users, small};
    recordings.push_back(sorter.record(commands, {{buffer, 0, 400}}, {100}));
    recordings.push_back(sorter.record(commands, {{buffer, 1024, 2000}}, {500}));
  });
  std::sort(&keys[0], &keys[100]);
  std::sort(&keys[256], &keys[756]);
  check_keys();
}

BOOST_AUTO_TEST_CASE(parts_that_cannot_be_bound) {
  VulkanSorter sorter{users, small};
  check_throws<InvalidInput>([&] { sorter.sort({{buffer, 0, VK_WHOLE_SIZE}}, {10}); }, "range must be given in bytes");
  check_throws<InvalidInput>([&] { sorter.sort({{buffer, 2, 40}}, {10}); }, "offset must be a multiple of");
  check_throws<InvalidInput>([] { const VulkanSorter without{{}}; }, "needs a physical device");
  check_keys();
}

BOOST_AUTO_TEST_SUITE_END()
