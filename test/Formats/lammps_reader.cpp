#include <algorithm>
#include <numeric>

#include "files.hpp"

namespace lanewise::test {
namespace {

const std::string box = "-1 3 xlo xhi\n0 5 ylo yhi\n1 7 zlo zhi\n";

std::string data_file(int atoms, const std::string& rest) {
  return "9 atoms in the title\n\n" + std::to_string(atoms) + " atoms # comment\n3 atom types\n" + box + rest;
}

const std::string two_atoms = data_file(2, R"(0.5 1 1.5 xy xz yz

Masses

1 12.011 # C
2 1.008 # some hydrogen

Pair Coeffs # lj/cut

1 0.1 3.4

Atoms # full

70 1 2 0.4 4 5 6 0 0 0
8 1 1 -0.4 1 2 3 1 0 -1

Velocities

70 0.4 0.5 0.6
8 0.1 0.2 0.3

Bonds

1 1 8 70
)");

}  // namespace

BOOST_AUTO_TEST_SUITE(lammps_reader)

BOOST_AUTO_TEST_CASE(atoms_and_tilted_box) {
  const Structure structure = read_text("a.data", two_atoms);
  BOOST_CHECK(structure.species == (Labels{"C", "2"}));
  check_close(structure.positions, {{1, 2, 3}, {4, 5, 6}});
  check_close(structure.velocities, {{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}});
  check_cell(structure.cell, {{4, 0, 0}, {0.5, 5, 0}, {1, 1.5, 6}});
  check_saved_forms("a.data", two_atoms);
  check_same(read_text("data.melt", replaced(two_atoms, " ", "\t")), structure);
  check_same(read_text("a.lmp", replaced(two_atoms, "Atoms # full", "ATOMS #Full/kk")), structure);
  check_refused("a.data", two_atoms, "the file has 1", 1);
}

BOOST_AUTO_TEST_CASE(styles_are_named_or_deduced) {
  for (const std::string atoms :
       {"Atoms # atomic\n1 2", "Atoms # charge\n1 2 3", "Atoms # molecular\n1 3 2", "Atoms # bond\n1 3 2",
        "Atoms # angle\n1 3 2", "Atoms # full\n1 3 2 0", "Atoms # sphere\n1 2 1 1", "Atoms\n1 2", "Atoms\n1 2 -0.5",
        "Atoms\n1 2 0", "Atoms\n1 3 2 0", "1 bond types\nAtoms\n1 3 2"}) {
    for (const char* rest : {" 7 8 9\n", " 7 8 9 0 1 0\n"}) {
      BOOST_TEST_CONTEXT(atoms << rest) {
        check_same(read_text("a.data", data_file(1, atoms + rest)),
                   {Cell::orthorhombic({4, 5, 6}), {"2"}, {{7, 8, 9}}, {}});
      }
    }
  }
  check_close(read_text("a.data", data_file(1, "Atoms # dipole\n1 2 0 7 8 9 1 0 0\n")).positions, {{7, 8, 9}});
  check_refused("a.data", data_file(1, "Atoms\n1 3 2 7 8 9\n"), "do not settle the atom style");
}

BOOST_AUTO_TEST_CASE(type_labels_name_the_species) {
  const std::string text =
      data_file(2, "Atom Type Labels\n1 c3\n2 hc\nMasses\n1 12 # C\nhc 1\nAtoms\n1 1 0 0 0\n2 hc 0 0 0\n");
  BOOST_CHECK(read_text("a.data", text).species == (Labels{"c3", "hc"}));
}

BOOST_AUTO_TEST_CASE(other_boxes) {
  const std::string general = replaced(data_file(0, ""), box, "1 2 0 avec\n0 3 1 bvec\n1 0 4 cvec\n5 5 5 abc origin\n");
  check_cell(read_text("a.data", general).cell, {{1, 2, 0}, {0, 3, 1}, {1, 0, 4}});
  const std::string flat = replaced(data_file(0, ""), "1 7 zlo zhi\n", "");
  check_cell(read_text("a.data", flat).cell, {{4, 0, 0}, {0, 5, 0}, {0, 0, 0}}, {true, true, false});
}

BOOST_AUTO_TEST_CASE(shuffled_atoms_come_out_in_order_of_id) {
  std::mt19937 random{11};
  std::vector<int> order(200);
  std::iota(order.begin(), order.end(), 0);
  const auto section = [&](std::string text, const std::string& type) {
    std::ranges::shuffle(order, random);
    for (const int atom : order)
      text += std::to_string(1 + atom * 10'000'000'000) + type + std::to_string(atom) + " 0 0\n";
    return text;
  };
  const Structure structure =
      read_text("a.data", data_file(200, section("Atoms\n", " 1 ") + section("Velocities\n", " ")));
  for (std::size_t atom = 0; atom < order.size(); ++atom) BOOST_TEST(structure.positions.at(atom).x == atom);
  BOOST_CHECK(structure.velocities == structure.positions);
}

BOOST_AUTO_TEST_CASE(the_title_names_the_unit_of_velocities) {
  const auto check = [](const std::string& ending, double factor, VelocityUnit unit) {
    const std::string title = "LAMMPS data file via write_data, version 2 Aug 2023, timestep = 0" + ending;
    const Structure structure = read_text("a.data", title + two_atoms.substr(two_atoms.find('\n')));
    check_close({structure.velocities.at(0)}, {factor * Vec3d{0.1, 0.2, 0.3}});
    BOOST_TEST((structure.velocity_unit == unit), ending);
  };
  check(", units = real", 1, VelocityUnit::angstrom_per_fs);
  check(", units = metal", 1e-3, VelocityUnit::angstrom_per_fs);
  check(", units = lj", 1, VelocityUnit::reduced);
  for (const char* ending : {"", ", units = nano", ", a real metal"}) check(ending, 1, VelocityUnit::unknown);
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  const std::array<std::string, 3> cases[]{
      {"2 atoms", "3 atoms", "3 atoms declared, 2 found in the Atoms section"},
      {"2 atoms", "1 atoms", "more than the 1 atoms declared"},
      {"2 atoms", "1000000000000 atoms", "above the limit"},
      {"2 atoms", "", "no line 'N atoms'"},
      {"0 5 ylo yhi", "", "'ylo yhi'"},
      {"xy xz yz", "xy xz zy", "line 8: unknown header line '0.5 1 1.5 xy xz zy'"},
      {"1 7 zlo", "7 7 zlo", "line 7: singular cell"},
      {"# full", "# peri", "the atom style 'peri'"},
      {"# full", "# atomic", "atom style atomic has 5 columns"},
      {"70 1 2", "8 1 2", "atom id 8 twice"},
      {"70 1 2", "70 1 4", "the atom type '4' is above the limit of 3"},
      {"4 5 6 0", "4 nan 6 0", "line 21: the coordinate 'nan' is not finite"},
      {"70 0.4", "71 0.4", "atom id 71"},
      {"70 0.4", "8 0.4", "two velocities"},
      {"70 0.4 0.5 0.6", "", "1 found in the Velocities section"},
      {"# C\n", "# " + std::string(300, 'C') + "\n", "longer than the limit"},
  };
  for (const auto& [from, to, words] : cases) check_refused("a.data", replaced(two_atoms, from, to), words);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
