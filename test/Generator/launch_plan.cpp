// The launch plan at sizes that no test device here can hold.
#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/launch_plan.hpp>

#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::generator;

BOOST_AUTO_TEST_SUITE(launch_plan)

BOOST_AUTO_TEST_CASE(a_tile_takes_one_launch_and_nothing_takes_none) {
  const Shape shape = shape_for({});
  for (const Extent extent : {Extent{0}, {1}, {1, 1000}, {1000, 0}}) BOOST_TEST(plan_launches(shape, extent).empty());
  BOOST_TEST(plan_launches(shape, {shape.tile()}).size() == 1U);
  const std::vector<Launch> short_rows = plan_launches(shape, {shape.tile() / 8 - 1, 17});
  BOOST_TEST_REQUIRE(short_rows.size() == 1U);
  BOOST_TEST(short_rows[0].blocks == 3U);
}

BOOST_AUTO_TEST_CASE(vulkan_dispatches_of_the_largest_array_cover_it_in_pieces) {
  const Shape shape = shape_for({.target = Target::glsl, .warps = 3});
  const std::vector<Kernel> kernels = kernels_of(shape);
  std::int64_t next_block = 0;
  for (const Launch& launch : plan_launches(shape, {max_elements})) {
    BOOST_TEST_REQUIRE(launch.blocks <= 65'535U);
    BOOST_TEST_REQUIRE(launch.job.first_block == next_block);
    next_block = (next_block + launch.blocks) % launch.job.row_blocks;
    const Kernel& kernel = kernels.at(launch.kernel);
    const std::int64_t keys = kernel.role == Kernel::Role::merge ? kernel.ways * shape.threads() : shape.tile();
    BOOST_TEST_REQUIRE(keys * launch.job.row_blocks >= max_elements);
    BOOST_TEST_REQUIRE(keys * launch.job.row_blocks <= std::numeric_limits<std::uint32_t>::max());
  }
  BOOST_TEST(next_block == 0);
}

BOOST_AUTO_TEST_CASE(extents_past_the_limit_are_refused) {
  constexpr std::int64_t huge = std::int64_t{1} << 62;
  for (const Extent extent : {Extent{max_elements + 1}, {1 << 16, 1 << 15}, {huge, huge}, {-2, -2}}) {
    test::check_throws<InvalidInput>([&] { plan_launches(shape_for({}), extent); }, "between 0 and 1073741824");
  }
}

BOOST_AUTO_TEST_SUITE_END()
