// Energies and forces against brute force and NIST, at the start and along a run: no pair may ever be missed.
#include <fstream>
#include <random>

#include <lanewise/Formats/structure.hpp>

#include "Dynamics/reference.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Compares after every few steps. In double precision a single missed pair shows.
void check_along_a_run(const System& system, const LennardJones& potential, std::optional<double> skin = {}) {
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    const double tolerance = precision == Precision::full ? 1e-9 : 1e-5;
    Simulation simulation{
        Stream{device()}, system, potential, {.time_step = 0.005, .precision = precision, .skin = skin}};
    for (int check = 0; check < (emulated() ? 3 : 12); ++check) {
      simulation.advance(7 + check);
      const Evaluation expected = brute_force(system, simulation.positions(), potential);
      const Observables found = simulation.measure();
      BOOST_TEST(relative_rms(simulation.forces(), expected.forces) < tolerance);
      BOOST_TEST(std::abs(found.potential_energy - expected.energy) < tolerance * std::abs(expected.energy));
      BOOST_TEST(std::abs(found.virial - expected.virial) < 10 * tolerance * std::abs(expected.energy));
    }
    BOOST_TEST(simulation.list_builds() > 1);
  }
}

/// Applies one linear map to the cell and the atoms, and moves each atom by whole cells.
System deformed(System system, const Mat3<double>& map) {
  std::mt19937 random{1};
  for (Vec3d& vector : system.cell.vectors) vector = map.combine(vector);
  for (Vec3d& position : system.positions) {
    position = map.combine(position);
    for (const Vec3d vector : system.cell.vectors) position += (static_cast<double>(random() % 7) - 3) * vector;
  }
  return system;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_cubic_liquid) { check_along_a_run(hot_crystal({4, 4, 5}), plain_potential()); }

BOOST_AUTO_TEST_CASE(a_rotated_left_handed_triclinic_mixture) {
  System system = hot_crystal({5, 5, 4}, 0.7);
  system.cell.vectors[1] += system.cell.vectors[0];
  system.masses = {1, 2.5, 0.7};
  assign_types(system, std::vector<double>{2, 1, 1}, 5);
  check_along_a_run(deformed(system, {{0.6, 0.8, 0.1}, {0.9, -0.5, 0}, {0.15, -0.1, 1}}),
                    {.species = {{1, 1}, {0.9, 0.6}, {1.05, 1.4}},
                     .cutoff = 2.2,
                     .form = CutoffForm::force_shifted,
                     .pairs = {{0, 2, {0.8, 1.5}}}},
                    0.2);
}

BOOST_AUTO_TEST_CASE(cutoff_and_skin_beyond_half_the_cell) {
  check_along_a_run(hot_crystal({3, 3, 3}), plain_potential(2.5), 0.3);
  check_along_a_run(deformed(hot_crystal({1, 2, 3}), {{1, 0, 0}, {0.2, 1, 0}, {-0.1, 0.15, 1}}), plain_potential(4),
                    0.1);
}

BOOST_AUTO_TEST_CASE(a_slab_and_a_free_cluster) {
  System system = hot_crystal({4, 4, 2});
  system.cell.periodic = {true, true, false};
  check_along_a_run(system, plain_potential(), 0.2);
  system.cell = {};
  for (Vec3d& position : system.positions) position += Vec3d{690, -1e6, 0};
  check_along_a_run(system, plain_potential(), 0.2);
}

BOOST_AUTO_TEST_CASE(a_droplet_in_a_huge_cell) {
  System system = hot_crystal({4, 4, 5});
  for (Vec3d& position : system.positions) position -= Vec3d{3, 3, 3};
  for (const double edge : {200.0, 1e5}) {
    system.cell = Cell::orthorhombic({edge, edge, edge});
    check_along_a_run(system, plain_potential(), 0.2);
  }
}

BOOST_AUTO_TEST_CASE(nist_configurations, *boost::unit_test::precondition(has_reference_data)) {
  std::ifstream table{reference_dir() / "nist/lj_energies.tsv"};
  std::string skipped;
  std::getline(table, skipped);
  int rows = 0;
  std::string name;
  std::string scheme;
  for (double cutoff = 0, energy = 0, virial = 0, tail = 0; table >> name >> skipped >> scheme >> cutoff >> skipped >>
                                                            skipped >> skipped >> skipped >> energy >> virial >> tail;
       ++rows) {
    const Structure structure = read_structure(reference_dir() / "nist" / (name + ".xyz"));
    const System system{structure.cell, structure.positions, {}, std::vector<int>(structure.positions.size()), {1}};
    const bool truncated = scheme == "truncated";
    const LennardJones potential =
        plain_potential(cutoff, truncated ? CutoffForm::truncated : CutoffForm::force_shifted);
    const Observables found = Simulation{Stream{device()}, system, potential, {.precision = Precision::full}}.measure();
    BOOST_TEST(found.potential_energy == energy, boost::test_tools::tolerance(1e-9));
    BOOST_TEST(found.virial == virial, boost::test_tools::tolerance(1e-9));
    if (truncated)
      BOOST_TEST(tail_correction(potential, system.types, system.cell).energy == tail,
                 boost::test_tools::tolerance(1e-9));
    if (!truncated || cutoff != 3) continue;
    std::ifstream file{reference_dir() / "nist" / (name + ".forces_rc3.txt")};
    std::vector<Vec3d> forces(system.positions.size());
    for (Vec3d& force : forces) file >> force.x >> force.y >> force.z;
    const double error = relative_rms(Simulation{Stream{device()}, system, potential, {}}.forces(), forces);
    BOOST_TEST_MESSAGE(name << ": mixed-precision force error " << error);
    BOOST_TEST(error < 1e-5);
  }
  BOOST_TEST(rows == 12);
}
