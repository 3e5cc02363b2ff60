#include <cstdio>

#include "files.hpp"

namespace lanewise::test {
namespace {

const std::string water =
    "Water, t= 0.0\n"
    "    2\n"
    "99999SOL     OW99999   0.100-100.2001000.300  0.5000-10.2500  0.0000\n"
    "    0SOL  HW123    0   0.400   0.500   0.600  1.0000  2.0000  3.0000\n"
    "   2.0 3.0 4.0 0 0 0.5 0 0.6 0.7\n";

std::string fixed_columns(Vec3d vector, int width, int decimals) {
  std::string text;
  for (int axis = 0; axis < 3; ++axis) {
    char field[64];
    std::snprintf(field, sizeof field, "%*.*f", width, decimals, vector[axis]);
    text += field;
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gro_reader)

BOOST_AUTO_TEST_CASE(lengths_become_angstrom_and_velocities_angstrom_per_fs) {
  const Structure structure = read_text("a.gro", water);
  BOOST_CHECK(structure.species == (Labels{"OW", "HW123"}));
  check_close(structure.positions, {{1, -1002, 10003}, {4, 5, 6}}, 1e-10);
  check_close(structure.velocities, {{0.005, -0.1025, 0}, {0.01, 0.02, 0.03}});
  BOOST_CHECK(structure.velocity_unit == VelocityUnit::angstrom_per_fs);
  check_cell(structure.cell, {{20, 0, 0}, {5, 30, 0}, {6, 7, 40}});
  check_saved_forms("a.gro", water);
}

BOOST_AUTO_TEST_CASE(any_title_will_do) {
  for (const char* title : {"", "300", "\n\nWater"}) {
    const std::string text = replaced(water, "Water, t= 0.0", title);
    check_same(read_text("a.gro", text + text, 1), read_text("a.gro", water));
  }
}

BOOST_AUTO_TEST_CASE(a_zero_box_is_open) {
  check_cell(read_text("a.gro", replaced(water, "2.0 3.0 4.0 0 0 0.5 0 0.6 0.7", "0 0 0")).cell, Vectors(3), {});
}

BOOST_AUTO_TEST_CASE(each_frame_has_its_own_precision) {
  std::mt19937 random{7};
  const auto halves = [&] { return static_cast<int>(random() % 397) / 2.0 - 99; };
  std::string text;
  for (int decimals = 1; decimals < 12; ++decimals) {
    const Vec3d position{halves(), halves(), halves()}, velocity{halves(), halves(), halves()};
    const bool moving = decimals % 2 == 0;
    text += "title\n1\n    1AR      AR    1" + fixed_columns(position, decimals + 5, decimals) +
            (moving ? fixed_columns(velocity, decimals + 5, decimals + 1) : "") + "\n1 2 3\n";
    check_same(read_text("a.gro", text, -1), {Cell::orthorhombic({10, 20, 30}),
                                              {"AR"},
                                              {10.0 * position},
                                              moving ? Vectors{0.01 * velocity} : Vectors{},
                                              moving ? VelocityUnit::angstrom_per_fs : VelocityUnit::unknown});
  }
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  check_refused("a.gro", replaced(water, "\n    2\n", "\n    1\n"), "line 4: the box entry '0SOL'");
  check_refused("a.gro", replaced(water, " 0.6 0.7", ""), "line 5: expected a box of 3 or 9 numbers");
  check_refused("a.gro", replaced(water, "\n    2\n", "\n    3\n"), "line 5: atom 2: the line has 32 characters");
  check_refused("a.gro", replaced(water, "   0.500 ", "     nan "), "line 4: atom 1: the coordinate 'nan'");
  check_refused("a.gro", water.substr(0, water.find("   2.0 3.0")), "no box");
  check_refused("a.gro", "title\n1\n1SOL OW 1 0.1 0.2 0.3\n1 1 1\n", "fixed columns");
  check_refused("a.gro", "title\n", "no atom count");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
