// Moving molecules: constraints, conservation, the barostat, minimising, and saved states.
#include <numeric>

#include "Dynamics/molecular_system.hpp"
#include "Dynamics/reference.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

MolecularSystem warm_system(int across, bool periodic = true) {
  MolecularSystem system = molecular_system(across, true, periodic);
  draw_velocities(system.start, system.field.topology, 300, 1);
  return system;
}

void check_constraints(const Topology& topology, const std::vector<Vec3d>& at) {
  double worst = 0;
  for (const auto& [of, rest] : topology.constraints)
    worst = std::max(worst, std::abs(length(at[of[0]] - at[of[1]]) - rest));
  for (const auto& [site, of, weight] : topology.virtual_sites)
    worst = std::max(worst, length(at[site] - (1 - 2 * weight) * at[of[0]] - weight * (at[of[1]] + at[of[2]])));
  BOOST_TEST(worst < 1e-9);
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_energy_error_falls_with_the_square_of_the_step) {
  const MolecularSystem system = warm_system(2, false);
  const auto error_at = [&](double time_step) {
    Simulation simulation{
        Stream{device()}, system.start, system.field, {.time_step = time_step, .precision = Precision::full}};
    const auto energy = [&] { return simulation.measure().potential_energy + simulation.measure().kinetic_energy; };
    const double start = energy();
    double worst = 0;
    for (int part = 0; part < 5; ++part) {
      simulation.advance(std::lround(4 / time_step));
      worst = std::max(worst, std::abs(energy() - start));
    }
    const std::vector<Vec3d> positions = simulation.positions();
    const std::vector<Vec3d> velocities = simulation.velocities();
    check_constraints(system.field.topology, positions);
    for (const auto& [of, rest] : system.field.topology.constraints)
      BOOST_TEST(std::abs(dot(positions[of[0]] - positions[of[1]], velocities[of[0]] - velocities[of[1]])) < 1e-12);
    return worst;
  };
  BOOST_TEST(error_at(1) / error_at(0.5) == 4, boost::test_tools::tolerance(0.15));
}

BOOST_AUTO_TEST_CASE(the_skin_changes_no_force) {
  const MolecularSystem system = warm_system(3);
  const auto run = [&](double skin) {
    Simulation simulation{
        Stream{device()}, system.start, system.field, {.time_step = 2, .precision = Precision::full, .skin = skin}};
    simulation.advance(emulated() ? 8 : 40);
    return std::pair{simulation.forces(), simulation.list_builds()};
  };
  const auto [thin_forces, thin_builds] = run(0.3);
  const auto [thick_forces, thick_builds] = run(3);
  BOOST_TEST(thin_builds > thick_builds);
  BOOST_TEST(relative_rms(thin_forces, thick_forces) < 1e-7);
}

BOOST_AUTO_TEST_CASE(molecules_go_on_bitwise_however_they_are_split_measured_or_restored) {
  const MolecularSystem system = warm_system(emulated() ? 2 : 5);
  const SimulationOptions options{
      .time_step = 2, .thermostat = Langevin{300, 0.01, 3}, .skin = 0.5, .barostat = Barostat{1, 5}};
  const int steps = emulated() ? 14 : 140;
  Simulation whole{Stream{device()}, system.start, system.field, options};
  whole.advance(steps);
  check_constraints(system.field.topology, whole.positions());
  BOOST_TEST(whole.cell().volume() != system.start.cell.volume());

  Simulation split{Stream{device()}, system.start, system.field, options};
  while (split.step() < steps) {
    split.advance(steps / 7);
    static_cast<void>(split.measure());
    if (split.step() != 3 * steps / 7) continue;
    const SimulationState state = split.save();
    Coordinates other = system.start;
    for (Vec3d& vector : other.cell.vectors) vector = 1.3 * vector;  // for another mesh
    split = Simulation{Stream{device()}, other, system.field, options};
    split.restore(state);
  }
  BOOST_TEST((split.positions() == whole.positions()));
  BOOST_TEST((split.velocities() == whole.velocities()));
  BOOST_TEST(split.measure().potential_energy == whole.measure().potential_energy);
}

BOOST_AUTO_TEST_CASE(atoms_go_on_bitwise_from_a_saved_state) {
  const System system = hot_crystal({4, 4, 4});
  const auto fresh = [&] {
    return Simulation{
        Stream{device()}, system, plain_potential(), {.time_step = 0.005, .thermostat = Langevin{1.2, 2}}};
  };
  Simulation first = fresh();
  first.advance(23);
  SimulationState state = first.save();
  Simulation second = fresh();
  second.restore(state);
  first.advance(20);
  second.advance(20);
  BOOST_TEST((second.positions() == first.positions()));
  BOOST_TEST((second.velocities() == first.velocities()));
  state.ids[0] = state.ids[1];
  check_throws<InvalidInput>([&] { second.restore(state); }, "each atom once");
  state.positions.pop_back();
  check_throws<InvalidInput>([&] { second.restore(state); }, "255 atoms");
}

BOOST_AUTO_TEST_CASE(minimising_undoes_a_clash_within_the_constraints) {
  MolecularSystem system = warm_system(2, false);
  system.start.positions[5] = system.start.positions[6] + Vec3d{0.3, -0.4, 0};
  Simulation simulation{Stream{device()}, system.start, system.field, {.precision = Precision::full}};
  BOOST_TEST(simulation.measure().potential_energy > 1e6);
  check_throws<Unstable>([&] { simulation.forces(); }, "too large to sum");
  BOOST_TEST(simulation.minimize({}, [] { return false; }).iterations == 0);
  const Minimized result = simulation.minimize({.iterations = emulated() ? 25 : 2000, .force_tolerance = 0.01});
  BOOST_TEST((result.converged || emulated()));
  BOOST_TEST(simulation.measure().potential_energy < 100);
  check_constraints(system.field.topology, simulation.positions());
}

BOOST_AUTO_TEST_CASE(a_minimisation_reports_the_force_where_it_ends_and_repeats_bitwise,
                     *boost::unit_test::precondition(on_real_device)) {
  const MolecularSystem system = molecular_system(8, false);
  const auto minimized = [&] {
    Simulation simulation{Stream{device()}, system.start, system.field, {.precision = Precision::full}};
    const Minimized result = simulation.minimize({.iterations = 30, .force_tolerance = 0});
    BOOST_TEST(result.iterations == 30);
    double square = 0;
    for (const Vec3d force : simulation.forces()) square += dot(force, force);
    BOOST_TEST(result.rms_force == std::sqrt(square / system.field.topology.atoms()),
               boost::test_tools::tolerance(1e-6));
    return simulation.positions();
  };
  const std::vector<Vec3d> positions = minimized();
  check_constraints(system.field.topology, positions);
  BOOST_TEST((minimized() == positions));
}

BOOST_AUTO_TEST_CASE(a_step_too_long_for_molecules_is_reported) {
  const MolecularSystem system = warm_system(2);
  Simulation simulation{Stream{device()}, system.start, system.field, {.time_step = 60}};
  check_throws<Unstable>([&] { simulation.advance(50); }, "blew up at step");
}

BOOST_AUTO_TEST_CASE(an_ideal_gas_of_rigid_molecules_takes_its_temperature_and_volume,
                     *boost::unit_test::precondition(on_real_device)) {
  MolecularSystem system = warm_system(2);
  Topology& topology = system.field.topology;
  std::fill(topology.charges.begin(), topology.charges.end(), 0);
  std::fill(topology.types.begin(), topology.types.end(), 2);
  system.field.restraints.clear();
  system.field.cutoff = 2;
  system.field.ewald_tolerance = 1e-2;
  constexpr double pressure = 300;
  Simulation simulation{
      Stream{device()},
      system.start,
      system.field,
      {.time_step = 1, .thermostat = Langevin{300, 0.1}, .skin = 1, .barostat = Barostat{pressure, 2}}};
  simulation.advance(600);
  constexpr int samples = 400;
  double temperature = 0;
  double volume = 0;
  for (int sample = 0; sample < samples; ++sample) {
    simulation.advance(20);
    temperature += simulation.measure().temperature / samples;
    volume += simulation.cell().volume() / samples;
  }
  // With N molecules the mean volume is (N + 1) k T / P.
  const constants::UnitSystem units = constants::real_units;
  BOOST_TEST(temperature == 300, boost::test_tools::tolerance(0.035));
  BOOST_TEST(volume == 9 * units.boltzmann * 300 * units.pressure_per_energy_density / pressure,
             boost::test_tools::tolerance(0.075));
}

BOOST_AUTO_TEST_CASE(a_barostat_never_strains_restraints_wherever_the_origin_is,
                     *boost::unit_test::precondition(on_real_device)) {
  const auto volume_from = [](Vec3d offset) {
    MolecularSystem system = molecular_system(3, true);
    for (Vec3d& position : system.start.positions) position += offset;
    system.field.restraints.clear();
    for (int atom = 0; atom < 6; ++atom) system.field.restraints.push_back({atom, system.start.positions[atom], 50});
    Simulation simulation{Stream{device()},
                          system.start,
                          system.field,
                          {.time_step = 1, .thermostat = Langevin{300, 0.05}, .barostat = Barostat{20'000, 2}}};
    simulation.advance(400);
    return simulation.cell().volume() / system.start.cell.volume();
  };
  BOOST_TEST(volume_from({}) < 0.6);
  BOOST_TEST(volume_from({900, -700, 800}) < 0.6);
}

BOOST_AUTO_TEST_CASE(the_mesh_grows_with_the_cell, *boost::unit_test::precondition(on_real_device)) {
  const MolecularSystem system = warm_system(3);
  Simulation boiling{Stream{device()},
                     system.start,
                     system.field,
                     {.time_step = 0.5, .thermostat = Langevin{1500, 0.1}, .barostat = Barostat{1, 1}}};
  while (boiling.cell().volume() < 12 * system.start.cell.volume() && boiling.step() < 2000) boiling.advance(10);
  BOOST_TEST(boiling.step() < 2000);
  ForceField tight = system.field;
  tight.ewald_tolerance = 1e-6;
  Simulation exact{Stream{device()}, {boiling.cell(), boiling.positions()}, tight, {.precision = Precision::full}};
  BOOST_TEST(relative_rms(boiling.forces(), exact.forces()) < system.field.ewald_tolerance);
}

BOOST_AUTO_TEST_CASE(a_minimisation_that_throws_moves_nothing) {
  const MolecularSystem system = warm_system(2, false);
  Simulation simulation{Stream{device()}, system.start, system.field, {}};
  const std::vector<Vec3d> before = simulation.positions();
  int calls = 0;
  check_throws<Error>([&] { simulation.minimize({}, [&] { return ++calls < 3 ? true : throw Error{"stop"}; }); },
                      "stop");
  BOOST_TEST((simulation.positions() == before));
}
