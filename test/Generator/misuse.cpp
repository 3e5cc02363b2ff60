// What the host libraries refuse, and kernels in sub-groups that they were not made for.
#include "device.hpp"

using namespace lanewise;
using namespace lanewise::generator;
using namespace lanewise::test;

namespace {

using Keys = std::vector<std::uint32_t>;

boost::test_tools::assertion_result shuffles(boost::unit_test::test_unit_id /*test*/) {
  return generator_device().lanes.value_or(0) > 0 && generator_device().target != Target::cuda;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(misuse, OnRig)

BOOST_AUTO_TEST_CASE(buffers_that_do_not_hold_the_extent_are_left_alone) {
  build({.keys_per_lane = 1, .warps = 1});
  const Keys keys{4, 3, 2, 1};
  const auto check_refused = [&](Extent extent, std::string_view words) {
    check_throws<InvalidInput>([&] { rig->sort(extent); }, words);
  };
  rig->sort({0});
  check_refused({1}, "the keys need 4 bytes, but they have no buffer");
  rig->put(Rig::keys, keys);
  check_refused({5}, "the keys need 20 bytes, but their buffer has 16");
  check_refused({-1}, "between 0 and 1073741824 elements");
  rig->put(Rig::counts, std::vector{2});
  check_refused({2, 2}, "the counts need 8 bytes");
  rig->put(Rig::values, keys);
  check_refused({4}, "generated for keys alone");
  BOOST_TEST(rig->get<std::uint32_t>(Rig::keys, 4) == keys);
}

BOOST_AUTO_TEST_CASE(source_for_another_target) {
  const Target other = generator_device().target == Target::opencl ? Target::glsl : Target::opencl;
  check_throws<InvalidInput>([&] { rig->build(generate({.target = other})); }, "was generated for");
}

BOOST_AUTO_TEST_CASE(sub_groups_of_another_size, *boost::unit_test::precondition(shuffles)) {
  const int lanes = *generator_device().lanes;
  GeneratedSort sort = generate({.target = generator_device().target,
                                 .lanes = lanes == 64 ? 32 : 2 * lanes,
                                 .keys_per_lane = 1,
                                 .warps = 2,
                                 .exchange = Exchange::shuffle});
  // OpenCL source asks for its size, so make it ask for the wrong one.
  const std::string request = "intel_reqd_sub_group_size(LANES)";
  if (const std::size_t place = sort.source.find(request); place != std::string::npos) {
    sort.source.replace(place, request.size(), "intel_reqd_sub_group_size(" + std::to_string(lanes) + ")");
  }
  check_throws<InvalidInput>([&] { rig->build(sort); }, "but the device gave it " + std::to_string(lanes));
}

BOOST_AUTO_TEST_CASE(source_that_chooses_its_own_exchange, *boost::unit_test::precondition(Only{Target::opencl})) {
  rig->build(generate({.target = Target::opencl, .lanes = 16, .keys_per_lane = 2, .warps = 2}));
  Keys keys(200);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = i * 2654435761U;
  rig->put(Rig::keys, keys);
  rig->sort({std::ssize(keys)});
  std::ranges::sort(keys);
  BOOST_TEST(rig->get<std::uint32_t>(Rig::keys, keys.size()) == keys);
}

BOOST_AUTO_TEST_SUITE_END()
