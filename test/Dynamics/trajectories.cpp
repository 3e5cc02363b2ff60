// The step loop: its integrator, its reproducibility and its failures.
#include "Dynamics/reference.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(steps_match_velocity_verlet) {
  System system = hot_crystal({2, 2, 3});
  system.masses = {1.7};
  const LennardJones potential = plain_potential();
  constexpr double dt = 0.004;
  Simulation simulation{
      Stream{device()}, system, potential, {.time_step = dt, .precision = Precision::full, .skin = 0.1}};
  BOOST_TEST(relative_rms(simulation.velocities(), system.velocities) < 1e-14);
  simulation.advance(40);
  const auto half_kick = [&] {
    const std::vector<Vec3d> forces = brute_force(system, system.positions, potential).forces;
    for (std::size_t atom = 0; atom < forces.size(); ++atom) system.velocities[atom] += dt / 2 / 1.7 * forces[atom];
  };
  double kinetic = 0;
  for (int step = 0; step < 40; ++step) {
    half_kick();
    for (std::size_t atom = 0; atom < 48; ++atom) system.positions[atom] += dt * system.velocities[atom];
    half_kick();
  }
  for (const Vec3d velocity : system.velocities) kinetic += 1.7 / 2 * dot(velocity, velocity);
  BOOST_TEST(relative_rms(simulation.positions(), system.positions) < 1e-12);
  BOOST_TEST(relative_rms(simulation.velocities(), system.velocities) < 1e-10);
  BOOST_TEST(simulation.measure().temperature == 2 * kinetic / 141, boost::test_tools::tolerance(1e-10));
}

BOOST_AUTO_TEST_CASE(a_seed_gives_one_trajectory_however_it_is_split_and_measured) {
  const System system = emulated() ? hot_crystal({4, 4, 4}) : hot_crystal({11, 11, 12});
  const int steps = emulated() ? 60 : 600;
  const auto run = [&](std::uint64_t seed, int piece) {
    Simulation simulation{
        Stream{device()}, system, plain_potential(), {.time_step = 0.005, .thermostat = Langevin{1.2, 2, seed}}};
    while (simulation.step() < steps) {
      simulation.advance(std::min<std::int64_t>(piece, steps - simulation.step()));
      static_cast<void>(simulation.velocities());
    }
    return std::pair{simulation.positions(), simulation.measure().potential_energy};
  };
  const auto whole = run(1, steps);
  BOOST_TEST((run(1, steps) == whole));
  BOOST_TEST((run(1, 13) == whole));
  BOOST_TEST((run(2, steps) != whole));
}

BOOST_AUTO_TEST_CASE(runs_in_a_chain_have_their_own_noise_under_one_seed) {
  System gas = make_lattice(Lattice::simple_cubic, {6, 6, 6}, 1e-3);
  const auto correlation = [](const std::vector<Vec3d>& a, const std::vector<Vec3d>& b) {
    return 1 - std::pow(relative_rms(a, b), 2) / 2;
  };
  const auto link = [&] {
    draw_velocities(gas, 1, constants::reduced_units, 1);
    Simulation simulation{Stream{device()}, gas, plain_potential(), {.time_step = 0.01, .thermostat = Langevin{1, 50}}};
    simulation.advance(20);
    gas.positions = simulation.positions();
    return std::pair{gas.velocities, simulation.velocities()};
  };
  const auto [first_drawn, first_left] = link();
  const auto [second_drawn, second_left] = link();
  BOOST_TEST(std::abs(correlation(first_drawn, second_drawn)) < 0.25);
  BOOST_TEST(std::abs(correlation(first_left, second_left)) < 0.25);
}

BOOST_AUTO_TEST_CASE(a_list_that_outgrows_its_rows_loses_nothing) {
  // A sparse cloud flies inward, so the rows grow again and again.
  System system = make_lattice(Lattice::simple_cubic, {5, 5, 5}, 0.02);
  system.cell = {};
  for (const Vec3d position : system.positions) system.velocities.push_back(-0.5 * position);
  const LennardJones potential{.species = {{0.4, 0.01}}, .cutoff = 3.2};
  Stream stream{device()};
  Simulation simulation{stream, system, potential, {.time_step = 0.02, .precision = Precision::full}};
  const std::size_t bytes_at_first = stream.allocated_bytes();
  simulation.advance(80);
  BOOST_TEST(stream.allocated_bytes() > bytes_at_first + 125 * 100 * sizeof(int));
  BOOST_TEST(relative_rms(simulation.forces(), brute_force(system, simulation.positions(), potential).forces) < 1e-11);
  Simulation stepwise{stream, system, potential, {.time_step = 0.02, .precision = Precision::full}};
  while (stepwise.step() < 80) stepwise.advance(1);
  BOOST_TEST((stepwise.positions() == simulation.positions()));
}

BOOST_AUTO_TEST_CASE(a_blow_up_names_the_step_and_the_atom) {
  // Atom 2 is thrown at atom 1, and lands deep in its core at the third step.
  const System system{
      Cell::orthorhombic({30, 30, 30}), {{9, 9, 9}, {1, 1, 1}, {4.4, 1, 1}}, {{}, {}, {-100, 0, 0}}, {0, 0, 0}, {1}};
  Simulation simulation{Stream{device()}, system, plain_potential(), {.time_step = 0.01}};
  check_throws<Unstable>([&] { simulation.advance(100); }, "at step 4: atom 1 moved");
  check_throws<Unstable>([&] { simulation.positions(); }, "at step 4");
  check_throws<Unstable>([&] { simulation.measure(); }, "at step 4");
}

BOOST_AUTO_TEST_CASE(bad_systems_are_refused_in_words) {
  const auto refused = [](const System& system, std::string_view words, SimulationOptions options = {}) {
    check_throws<InvalidInput>([&] { Simulation{Stream{device()}, system, plain_potential(), options}; }, words);
  };
  const System good = hot_crystal({2, 2, 2});
  refused(good, "time step", {.time_step = -1});
  System system = good;
  system.positions[9] = system.positions[5];
  refused(system, "atom 5 overlaps");
  system.positions[9].y = NAN;
  refused(system, "atom 9 has a coordinate that is not finite");
  system.positions[9].y = 1e15;
  refused(system, "atom 9 lies too far");
  system = good;
  system.cell.vectors[2] = system.cell.vectors[0];
  refused(system, "singular cell");
  system.cell = Cell::orthorhombic({1e-3, 1e-3, 1e-3});
  refused(system, "cannot fit in memory");
}

BOOST_AUTO_TEST_CASE(no_atoms_and_one_atom) {
  System system{Cell::orthorhombic({8, 8, 8}), {}, {}, {}, {1}};
  Simulation empty{Stream{device()}, system, plain_potential(), {.time_step = 0.5}};
  empty.advance(5);
  BOOST_TEST((empty.step() == 5 && empty.positions().empty() && empty.measure().potential_energy == 0));
  system = {system.cell, {{1, 2, 3}}, {{1, 0, -0.5}}, {0}, {1}};
  Simulation lone{Stream{device()}, system, plain_potential(), {.time_step = 0.5}};
  lone.advance(40);
  BOOST_TEST(length(lone.positions().at(0) - Vec3d{21, 2, -7}) < 1e-12);
}
