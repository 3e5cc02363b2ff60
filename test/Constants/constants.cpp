#include <lanewise/Constants/block_size.hpp>
#include <lanewise/Constants/units.hpp>

#include "support/support.hpp"

using namespace lanewise::constants;

namespace {

template <class Warp>
std::vector<int> numbers_of() {
  return {Warp::size,         Warp::bits,         Warp::lane_mask,         Warp::twice_size, Warp::twice_bits,
          Warp::twice_mask,   Warp::half_size,    Warp::half_bits,         Warp::half_mask,  Warp::quarter_size,
          Warp::quarter_bits, Warp::quarter_mask, Warp::three_quarter_size};
}

}  // namespace

BOOST_AUTO_TEST_CASE(warp_geometry_of_each_vendor) {
  using Numbers = std::vector<int>;
  const Numbers of_32{32, 5, 31, 64, 6, 63, 16, 4, 15, 8, 3, 7, 24};
  BOOST_TEST(numbers_of<NvidiaWarp>() == of_32);
  BOOST_TEST(numbers_of<AmdRdnaWarp>() == of_32);
  BOOST_TEST(numbers_of<IntelWideWarp>() == of_32);
  BOOST_TEST((numbers_of<AmdCdnaWarp>() == Numbers{64, 6, 63, 128, 7, 127, 32, 5, 31, 16, 4, 15, 48}));
  BOOST_TEST((numbers_of<IntelWarp>() == Numbers{16, 4, 15, 32, 5, 31, 8, 3, 7, 4, 2, 3, 12}));
  BOOST_TEST((numbers_of<IntelNarrowWarp>() == Numbers{8, 3, 7, 16, 4, 15, 4, 2, 3, 2, 1, 1, 6}));
}

BOOST_AUTO_TEST_CASE(ballots_have_a_bit_for_each_lane) {
  BOOST_TEST(sizeof(NvidiaWarp::Ballot) == 4U);
  BOOST_TEST(sizeof(AmdCdnaWarp::Ballot) == 8U);
  BOOST_TEST(IntelWarp::all_lanes == 0xFFFFU);
  BOOST_TEST(NvidiaWarp::all_lanes == 0xFFFFFFFFU);
  BOOST_TEST(AmdCdnaWarp::all_lanes == 0xFFFFFFFFFFFFFFFFU);
}

BOOST_AUTO_TEST_CASE(block_tiers_are_whole_steps_and_warps) {
  int threads = 128;
  for (const BlockSize tier : block_tiers) {
    BOOST_TEST(static_cast<int>(tier) == threads);
    threads *= 2;
  }
  BOOST_TEST(block_size_step == 64);
  BOOST_TEST((block_warps<BlockSize::tiny, 64>) == 2);
  BOOST_TEST((block_warps<BlockSize::small, 32>) == 8);
  BOOST_TEST((block_warps<BlockSize::large, 16>) == 64);
}

BOOST_AUTO_TEST_CASE(real_units_match_the_usual_factors, *boost::unit_test::tolerance(1e-7)) {
  BOOST_TEST(real_units.boltzmann == 0.0019872043);
  BOOST_TEST(real_units.energy_per_mass_speed2 == 48.88821291 * 48.88821291);
  BOOST_TEST(real_units.pressure_per_energy_density == 69476.955);
}
