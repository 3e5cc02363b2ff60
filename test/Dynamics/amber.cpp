// Amber systems against OpenMM 8.6.1's Reference platform.
#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/line_reader.hpp>
#include <lanewise/Formats/prmtop.hpp>

#include "Formats/tables.hpp"

namespace lanewise::test {
namespace {

struct Case {
  std::string name;
  /// The relative RMS error of OpenMM's forces at its tolerance of 5e-4, on the better of its Reference and CPU
  /// platforms. Without a mesh, the bound for single precision.
  double openmm_error;
  bool small = false;
};

const std::vector<Case> cases{
    {"ala2_gas", 1e-5, true},        {"tip4p_water", 8.68e-4, true},    {"ala2_water", 6.62e-4},
    {"trpzip2_octahedron", 6.59e-4}, {"ubiquitin_cmap_4site", 6.06e-4}, {"dhfr_jac", 6.21e-4},
};

constexpr double tight_tolerance = 1e-6;

std::filesystem::path file_of(const Case& system, const std::string& extension) {
  const auto plain = reference_dir() / "amber" / (system.name + extension);
  return std::filesystem::exists(plain) ? plain : std::filesystem::path{plain.string() + ".gz"};
}

Simulation load(const std::filesystem::path& prmtop, const std::filesystem::path& restart, Precision precision) {
  ForceField force_field{read_prmtop(prmtop).topology};
  if (precision == Precision::full) force_field.ewald_tolerance = tight_tolerance;
  return {Stream{device()}, read_amber_restart(restart).coordinates, force_field, {.precision = precision}};
}

double force_error(const Case& system, Simulation& simulation) {
  std::istringstream expected{formats::read_bytes(file_of(system, ".forces.txt"), 1 << 24)};
  double error = 0;
  double norm = 0;
  for (const Vec3d force : simulation.forces()) {
    Vec3d reference{};
    expected >> reference.x >> reference.y >> reference.z;
    error += dot(force - reference, force - reference);
    norm += dot(reference, reference);
  }
  BOOST_REQUIRE(expected && (expected >> std::ws).eof());
  return std::sqrt(error / norm);
}

void check_term(const std::string& name, double found, double expected, double relative = 1e-6) {
  BOOST_TEST(std::abs(found - expected) <= std::max(relative * std::abs(expected), 1e-4),
             name << " is " << found << ", off by " << found - expected);
}

template <class Check>
void for_each_case(Precision precision, Check check) {
  for (const Case& system : cases) {
    if (emulated() && !system.small) continue;
    BOOST_TEST_CONTEXT(system.name) {
      Simulation simulation = load(file_of(system, ".prmtop"), file_of(system, ".inpcrd"), precision);
      check(system, simulation);
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_term_and_the_forces_in_full_precision, *boost::unit_test::precondition(has_reference_data)) {
  for_each_case(Precision::full, [](const Case& system, Simulation& simulation) {
    std::map<std::string, double> expected;
    for (auto& row : table_rows(file_of(system, ".energy.tsv"))) {
      std::string name;
      row >> name;
      row >> expected[name];
    }
    const EnergyTerms found = simulation.measure().terms;
    const std::map<std::string, double> exact{
        {"bond", found.bond}, {"angle", found.angle}, {"dihedral", found.dihedral},
        {"cmap", found.cmap}, {"lj14", found.lj14},   {"coulomb14", found.coulomb14},
        {"lj", found.lj}};
    for (const auto& [name, energy] : exact) check_term(name, energy, expected.at(name));
    const bool periodic = simulation.cell().fully_periodic();
    check_term("coulomb", found.coulomb, expected.at("coulomb"), periodic ? 1e-5 : 1e-6);
    // Codes count the pairs of N atoms in ways that differ by parts in N.
    check_term("dispersion_correction", found.dispersion_correction, expected["dispersion_correction"], 1e-2);
    const double error = force_error(system, simulation);
    BOOST_TEST_MESSAGE(system.name << ": force error " << error);
    BOOST_TEST(error <= 1e-5);
  });
}

BOOST_AUTO_TEST_CASE(default_forces_are_as_good_as_openmms, *boost::unit_test::precondition(has_reference_data)) {
  for_each_case(Precision::mixed, [](const Case& system, Simulation& simulation) {
    const double error = force_error(system, simulation);
    BOOST_TEST_MESSAGE(system.name << ": force error " << error << ", OpenMM's " << system.openmm_error);
    BOOST_TEST(error <= system.openmm_error);
  });
}

BOOST_AUTO_TEST_CASE(the_example_has_openmms_energies, *boost::unit_test::precondition(on_real_device)) {
  const auto folder = source_dir() / "examples";
  Simulation simulation = load(folder / "peptide.prmtop.gz", folder / "peptide.rst7.gz", Precision::full);
  const EnergyTerms found = simulation.measure().terms;
  check_term("bond", found.bond, 0.228229);
  check_term("angle", found.angle, 0.361994);
  check_term("dihedral", found.dihedral, 2.390288);
  check_term("cmap", found.cmap, -0.404895);
  check_term("coulomb", found.coulomb + found.coulomb14, -9203.49777, 1e-5);
  // From a sum over all images in NumPy. In this cell, OpenMM's value changes by 0.1 when all atoms are moved alike.
  check_term("lj", found.lj + found.lj14, 1147.969297);
  BOOST_TEST(length(simulation.forces()[8] - Vec3d{-7.490149, 4.596704, 11.219200}) < 1e-3);
}

}  // namespace lanewise::test
