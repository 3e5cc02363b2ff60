// A force field's energies, forces and virial against their definitions.
#include "Dynamics/molecular_system.hpp"
#include "Dynamics/reference.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

Simulation at_rest(const MolecularSystem& system, Precision precision = Precision::full) {
  return {Stream{device()}, system.start, system.field, {.precision = precision}};
}

MolecularSystem tight_system(bool periodic) {
  MolecularSystem system = molecular_system(2, false, periodic);
  system.field.ewald_tolerance = 1e-7;
  return system;
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_term_its_forces_and_the_virial_follow_the_definitions) {
  // The cell is so small that molecules meet their own images.
  for (const bool periodic : {false, true}) {
    MolecularSystem system = tight_system(periodic);
    const auto energy_at = [&](const Cell& cell, const std::vector<Vec3d>& positions) {
      return energy_by_definition(system.field, cell, positions);
    };
    Simulation simulation = at_rest(system);
    const EnergyTerms found = simulation.measure().terms;
    const EnergyTerms expected = energy_at(system.start.cell, system.start.positions);
    for (const auto term : {&EnergyTerms::bond, &EnergyTerms::angle, &EnergyTerms::dihedral, &EnergyTerms::lj14,
                            &EnergyTerms::coulomb14, &EnergyTerms::lj, &EnergyTerms::restraint}) {
      BOOST_TEST((found.*term) == (expected.*term), boost::test_tools::tolerance(1e-8));
    }
    BOOST_TEST(std::abs(found.cmap - expected.cmap) < 1e-5);
    BOOST_TEST(std::abs(found.coulomb - expected.coulomb) < 2e-4);

    constexpr double nudge = 1e-5;
    std::mt19937 random{1};
    const std::vector<Vec3d> forces = simulation.forces();
    for (int trial = 0; trial < 3; ++trial) {
      std::array ends{system.start.positions, system.start.positions};
      double work = 0;
      for (std::size_t atom = 0; atom < forces.size(); ++atom) {
        std::normal_distribution<> normal;
        const Vec3d move = nudge * Vec3d{normal(random), normal(random), normal(random)};
        ends[0][atom] += move;
        ends[1][atom] -= move;
        work += 2 * dot(forces[atom], move);
      }
      BOOST_TEST(std::abs(energy_at(system.start.cell, ends[1]).total() -
                          energy_at(system.start.cell, ends[0]).total() - work) < 2e-3 * nudge);
    }

    const auto energy_grown_by = [&](double factor) {
      Coordinates grown = system.start;
      for (Vec3d& vector : grown.cell.vectors) vector = factor * vector;
      for (Vec3d& position : grown.positions) position = factor * position;
      const EnergyTerms terms = energy_at(grown.cell, grown.positions);
      return terms.total() - terms.restraint;
    };
    BOOST_TEST(std::abs(simulation.measure().virial -
                        (energy_grown_by(1 - nudge) - energy_grown_by(1 + nudge)) / (2 * nudge)) < 5e-3);
  }
}

BOOST_AUTO_TEST_CASE(the_tolerance_bounds_the_error_of_the_forces) {
  MolecularSystem system = molecular_system(3, false);
  system.field.ewald_tolerance = 1e-7;
  const std::vector<Vec3d> exact = at_rest(system).forces();
  for (const double tolerance : {5e-3, 5e-4, 3e-5, 1e-5}) {
    system.field.ewald_tolerance = tolerance;
    BOOST_TEST(relative_rms(at_rest(system, Precision::mixed).forces(), exact) < 2 * tolerance, "at " << tolerance);
  }
}

BOOST_AUTO_TEST_CASE(molecules_may_be_given_broken_or_far_away) {
  MolecularSystem system = molecular_system(3, false);
  system.field.restraints.clear();
  Simulation whole = at_rest(system, Precision::mixed);
  const auto& [a, b, c] = system.start.cell.vectors;
  for (int atom = 0; Vec3d & position : system.start.positions)
    position += (atom++ % 3 - 900.0) * a + 77.0 * b - (position.x > 1 ? 1.0 : 0.0) * c;
  BOOST_TEST(relative_rms(at_rest(system, Precision::mixed).forces(), whole.forces()) < 1e-5);
}

BOOST_AUTO_TEST_CASE(bad_molecular_input_is_refused_by_name) {
  const auto refuses = [](std::string_view words, auto spoil) {
    MolecularSystem system = molecular_system(2, true);
    SimulationOptions options;
    spoil(system, options);
    check_throws<InvalidInput>([&] { Simulation(Stream{device()}, system.start, system.field, options); }, words);
  };
  refuses("the coordinates have", [](auto& system, auto&) { system.start.positions.pop_back(); });
  refuses("on all axes, or on none", [](auto& system, auto&) { system.start.cell.periodic[1] = false; });
  refuses("tolerance", [](auto& system, auto&) { system.field.ewald_tolerance = 0; });
  refuses("too small for the cutoff", [](auto& system, auto&) { system.field.cutoff = 40; });
  refuses("2^30 points", [](auto& system, auto&) { system.start.cell = Cell::orthorhombic({1e4, 1e4, 1e4}); });
  refuses("restraint names no atom", [](auto& system, auto&) { system.field.restraints[0].atom = -1; });
  refuses("overlaps another", [](auto& system, auto&) { system.start.positions[5] = system.start.positions[1]; });
  refuses("constrained distances", [](auto& system, auto&) { system.start.positions[7] = system.start.positions[6]; });
  refuses("needs a thermostat", [](auto&, auto& options) { options.barostat = Barostat{}; });
}

BOOST_AUTO_TEST_CASE(mixed_precision_loses_nothing_by_a_tighter_tolerance,
                     *boost::unit_test::precondition(on_real_device)) {
  MolecularSystem system = molecular_system(3, false);
  system.field.ewald_tolerance = 1e-9;
  BOOST_TEST(relative_rms(at_rest(system, Precision::mixed).forces(), at_rest(system).forces()) < 1e-5);
}

BOOST_AUTO_TEST_CASE(a_molecule_that_has_flown_off_costs_the_others_no_digits) {
  MolecularSystem system = molecular_system(2, false, false);
  system.field.restraints.clear();
  for (Vec3d& position : std::span{system.start.positions}.subspan(5)) position += Vec3d{1e5, -1e5, 1e5};
  const EnergyTerms expected = energy_by_definition(system.field, {}, system.start.positions);
  BOOST_TEST(at_rest(system, Precision::mixed).measure().terms.coulomb == expected.coulomb,
             boost::test_tools::tolerance(1e-6));
}
