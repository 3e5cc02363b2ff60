#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/topology.hpp>

#include "support/support.hpp"

namespace lanewise::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Returns the first of the new atoms. Number 0 stands for an extra point.
int add_atoms(Topology& topology, std::initializer_list<int> numbers) {
  const int first = topology.atoms();
  topology.type_count = 1;
  topology.lennard_jones = {{1, 1}};
  for (const int number : numbers) {
    topology.masses.push_back(number == 1 ? 1 : 2 * number);
    topology.charges.push_back(0);
    topology.atomic_numbers.push_back(number);
    topology.types.push_back(0);
  }
  return first;
}

/// C, O, three H on the carbon and one on the oxygen.
void add_methanol(Topology& topology) {
  const int c = add_atoms(topology, {6, 8, 1, 1, 1, 1});
  topology.bonds.push_back({{c, c + 1}, 320, 1.41});
  for (const int hydrogen : {c + 2, c + 3, c + 4}) topology.bonds.push_back({{hydrogen, c}, 340, 1.09});
  topology.bonds.push_back({{c + 1, c + 5}, 553, 0.96});
  topology.angles.push_back({{c, c + 1, c + 5}, 55, 1.9});
  topology.dihedrals.push_back({{c + 2, c, c + 1, c + 5}, 3, 0.17, 0});
  topology.scaled_pairs.push_back({{c + 2, c + 5}, 1 / 1.2, 0.5});
  topology.exclusions.push_back({c + 5, c + 2});
}

enum class Model { angle, hh_bond, four_sites };

/// Its sides are 0.75, 0.75 and 1.2 in every model, and its oxygen is the second atom.
void add_water(Topology& topology, Model model) {
  const int o = add_atoms(topology, {1, 8, 1}) + 1;
  topology.bonds.push_back({{o - 1, o}, 553, 0.75});
  topology.bonds.push_back({{o, o + 1}, 553, 0.75});
  if (model == Model::angle) {
    topology.angles.push_back({{o + 1, o, o - 1}, 100, 2 * std::asin(0.8)});
  } else {
    topology.bonds.push_back({{o + 1, o - 1}, 553, 1.2});
  }
  if (model == Model::four_sites) {
    const int site = add_atoms(topology, {0});
    topology.bonds.push_back({{o, site}, 553, 0.15});
    topology.virtual_sites.push_back({site, {o, o - 1, o + 1}, 1 / 6.0});
  }
}

/// Methanol is atoms 0 to 5, and the water's oxygen is atom 7.
Topology solution(Model model = Model::four_sites) {
  Topology topology;
  add_methanol(topology);
  add_water(topology, model);
  return topology;
}

double constrained_length(const Topology& topology, std::array<int, 2> atoms) {
  for (const Constraint& constraint : topology.constraints) {
    if (std::ranges::is_permutation(constraint.atoms, atoms)) return constraint.length;
  }
  return 0;
}

void check_invalid(const std::function<void(Topology&)>& spoil, std::string_view words) {
  Topology topology = solution();
  spoil(topology);
  check_throws<InvalidInput>([&] { topology.validate(); }, words);
}

void check_invalid_constraints(const std::vector<Constraint>& constraints, std::string_view words) {
  check_invalid([&](Topology& t) { t.constraints = constraints; }, words);
}

}  // namespace

BOOST_AUTO_TEST_CASE(validation_names_the_term) {
  BOOST_CHECK_NO_THROW(solution().validate());
  check_invalid([](Topology& t) { t = {}; }, "atoms, not 0");
  check_invalid([](Topology& t) { t.charges.pop_back(); }, "for each mass");
  check_invalid([](Topology& t) { t.type_count = 257; }, "1 to 256 Lennard-Jones types");
  check_invalid([](Topology& t) { t.type_count = 2; }, "for each pair of types");
  check_invalid([](Topology& t) { t.type_count = 2, t.lennard_jones = {{1, 1}, {2, 1}, {3, 1}, {1, 1}}; }, "symmetric");
  check_invalid([](Topology& t) { t.types[3] = 1; }, "atom 3 has a type");
  check_invalid([](Topology& t) { t.masses[2] = 0; }, "atom 2 needs a positive");
  check_invalid([](Topology& t) { t.masses[9] = 1; }, "atom 9 is a virtual site");
  check_invalid([](Topology& t) { t.charges[1] = not_a_number; }, "atom 1 has a charge");
  check_invalid([](Topology& t) { t.bonds[1].atoms[0] = 10; }, "bond 1 has an atom that is out of range");
  check_invalid([](Topology& t) { t.angles[0].atoms[2] = 0; }, "angle 0 has the same atom twice");
  check_invalid([](Topology& t) { t.dihedrals[0].phase = not_a_number; }, "dihedral 0 has a parameter");
  check_invalid([](Topology& t) { t.cmaps = {{{0, 1, 2, 3, 4}, 0}}; }, "CMAP term 0");
  check_invalid([](Topology& t) { t.cmap_grids = {{4, {1, 2}}}; }, "CMAP grid 0 needs an energy");
  check_invalid([](Topology& t) { t.exclusions.clear(); }, "1-4 pair 0 is not among the exclusions");
  check_invalid([](Topology& t) { t.exclusions.push_back({2, 5}); }, "atoms 2 and 5 are excluded twice");
  check_invalid([](Topology& t) { t.virtual_sites.push_back(t.virtual_sites[0]); }, "virtual site 1 shares");
}

BOOST_AUTO_TEST_CASE(constraints_form_stars_and_triangles) {
  check_invalid_constraints({{{0, 1}, 0}}, "constraint 0 has a parameter");
  check_invalid_constraints({{{0, 1}, 1}, {{1, 0}, 1}}, "constrained twice");
  check_invalid_constraints({{{2, 0}, 1}, {{0, 1}, 1}, {{1, 5}, 1}}, "chain of constraints");
  check_invalid_constraints({{{0, 1}, 1}, {{1, 2}, 1}, {{2, 3}, 1}, {{3, 0}, 1}}, "chain of constraints");
  check_invalid_constraints({{{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 1}, {{0, 3}, 1}}, "chain of constraints");
  check_invalid_constraints({{{0, 1}, 1}, {{0, 2}, 1}, {{0, 3}, 1}, {{0, 4}, 1}, {{0, 5}, 1}}, "atom 0 has more than");
  check_invalid_constraints({{{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 2}}, "sides do not meet");
  check_invalid_constraints({{{7, 9}, 1}}, "atom 9 is a virtual site");
  check_invalid_constraints({{{7, 8}, 1}}, "neither a rigid triangle nor free");
}

BOOST_AUTO_TEST_CASE(every_model_of_water_becomes_a_triangle) {
  for (const Model model : {Model::angle, Model::hh_bond, Model::four_sites}) {
    Topology topology = solution(model);
    constrain(topology, Constraints::none);
    BOOST_TEST(topology.constraints.empty());
    constrain(topology, Constraints::water);
    BOOST_TEST(topology.constraints.size() == 3U);
    BOOST_TEST(constrained_length(topology, {7, 6}) == 0.75);
    BOOST_TEST(constrained_length(topology, {7, 8}) == 0.75);
    BOOST_CHECK_CLOSE_FRACTION(constrained_length(topology, {6, 8}), 1.2, 1e-15);
    BOOST_TEST(topology.bonds.size() == 5U);
    BOOST_TEST(topology.angles.size() == 1U);

    constrain(topology, Constraints::hydrogen_bonds);
    BOOST_TEST(topology.constraints.size() == 7U);
    BOOST_TEST(constrained_length(topology, {0, 4}) == 1.09);
    BOOST_TEST(constrained_length(topology, {1, 5}) == 0.96);
    BOOST_TEST(topology.bonds.size() == 1U);
    BOOST_TEST(topology.angles.size() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_be_constrained_is_named_and_left_alone) {
  Topology bridged = solution();
  bridged.bonds.push_back({{2, 1}, 100, 1.3});
  check_throws<InvalidInput>([&] { constrain(bridged, Constraints::hydrogen_bonds); },
                             "cannot constrain the bonds to hydrogen: atom 0 is in a chain");
  BOOST_TEST(bridged.constraints.empty());
  BOOST_TEST(bridged.bonds.size() == 10U);

  Topology floppy = solution(Model::angle);
  floppy.angles.pop_back();
  check_throws<InvalidInput>([&] { constrain(floppy, Constraints::water); }, "atom 7 has neither an angle nor");
}

BOOST_AUTO_TEST_CASE(hydrogens_take_mass_from_their_partner) {
  Topology topology = solution();
  repartition_hydrogen_mass(topology, 3);
  const std::vector<double> expected{6, 14, 3, 3, 3, 3, 1, 16, 1, 0};
  BOOST_TEST(topology.masses == expected);
  check_throws<InvalidInput>([&] { repartition_hydrogen_mass(topology, 5); }, "leaves atom 0 without mass");
  check_throws<InvalidInput>([&] { repartition_hydrogen_mass(topology, not_a_number); }, "positive and finite");
  BOOST_TEST(topology.masses == expected);
  repartition_hydrogen_mass(topology, 1);
  BOOST_TEST(topology.masses == solution().masses);
}

BOOST_AUTO_TEST_CASE(constraining_and_repartitioning_commute) {
  std::mt19937 random{7};
  Topology first;
  std::size_t expected_constraints = 0;
  for (int molecule = 0; molecule < 200; ++molecule) {
    const unsigned kind = random() % 4;
    kind == 3 ? add_methanol(first) : add_water(first, static_cast<Model>(kind));
    expected_constraints += kind == 3 ? 4 : 3;
  }
  std::ranges::shuffle(first.bonds, random);
  const double total = std::reduce(first.masses.begin(), first.masses.end());
  Topology second = first;
  constrain(first, Constraints::hydrogen_bonds);
  repartition_hydrogen_mass(first, 2.5);
  repartition_hydrogen_mass(second, 2.5);
  constrain(second, Constraints::hydrogen_bonds);
  constrain(second, Constraints::hydrogen_bonds);
  BOOST_TEST(first.masses == second.masses);
  BOOST_TEST(std::reduce(first.masses.begin(), first.masses.end()) == total);
  BOOST_TEST(first.constraints.size() == expected_constraints);
  BOOST_TEST(second.constraints.size() == expected_constraints);
}

}  // namespace lanewise::test
