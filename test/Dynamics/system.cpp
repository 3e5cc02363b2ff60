#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Dynamics/random.hpp>
#include <lanewise/Dynamics/system.hpp>

#include "support/support.hpp"

using namespace lanewise;
namespace utf = boost::unit_test;

BOOST_AUTO_TEST_CASE(philox_gives_its_authors_known_answers) {
  using Four = std::array<std::uint32_t, 4>;
  BOOST_TEST((std::bit_cast<Four>(philox({}, 0)) == Four{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  BOOST_TEST((std::bit_cast<Four>(philox({{~0U, ~0U, ~0U, ~0U}}, ~std::uint64_t{0})) ==
              Four{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
}

BOOST_AUTO_TEST_CASE(normals_have_gaussian_moments) {
  constexpr int count = 400'000;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<double, 4> sums{};
    for (int i = 0; i < count; ++i) {
      const Vec3d value = normals(draw(7, RandomUse::thermostat, i % 100, i / 100)).as<double>();
      sums[0] += value[axis] / count;
      sums[1] += value[axis] * value[(axis + 1) % 3] / count;
      sums[2] += std::pow(value[axis], 2) / count;
      sums[3] += std::pow(value[axis], 4) / count;
    }
    BOOST_TEST((std::abs(sums[0]) < 0.007 && std::abs(sums[1]) < 0.007 && std::abs(sums[2] - 1) < 0.01 &&
                std::abs(sums[3] - 3) < 0.07));
  }
}

BOOST_AUTO_TEST_CASE(lattices_have_their_density_and_spacing, *utf::tolerance(1e-12)) {
  const std::array lattices{std::pair{Lattice::simple_cubic, 1.0},
                            std::pair{Lattice::body_centered, std::cbrt(2) * std::sqrt(0.75)},
                            std::pair{Lattice::face_centered, std::pow(2, 1.0 / 6)}};
  for (const auto& [lattice, spacing] : lattices) {
    const System system = make_lattice(lattice, {2, 3, 4}, 0.125);
    BOOST_TEST(static_cast<double>(system.positions.size()) / system.cell.volume() == 0.125);
    BOOST_TEST(length(system.positions[1] - system.positions[0]) == 2 * spacing);
  }
  test::check_throws<InvalidInput>([] { make_lattice(Lattice::face_centered, {10'000, 10'000, 10'000}, 1); },
                                   "at most");
}

BOOST_AUTO_TEST_CASE(a_mixture_starts_at_its_temperature_without_momentum, *utf::tolerance(1e-12)) {
  System system = make_lattice(Lattice::face_centered, {5, 5, 5}, 0.02);
  system.masses = {40, 4};
  assign_types(system, std::vector<double>{4, 1}, 3);
  BOOST_TEST(std::count(system.types.begin(), system.types.end(), 1) == 100);
  BOOST_TEST(!std::is_sorted(system.types.begin(), system.types.end()));
  draw_velocities(system, 120, constants::real_units, 3);
  Vec3d momentum{};
  double twice_kinetic = 0;
  for (std::size_t atom = 0; atom < 500; ++atom) {
    momentum += system.masses[system.types[atom]] * system.velocities[atom];
    twice_kinetic += system.masses[system.types[atom]] * dot(system.velocities[atom], system.velocities[atom]);
  }
  BOOST_TEST(length(momentum) < 1e-12);
  BOOST_TEST(twice_kinetic * constants::real_units.energy_per_mass_speed2 ==
             1497 * constants::real_units.boltzmann * 120);
}
