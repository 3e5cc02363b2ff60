#include <cmath>
#include <cstdio>

#include "files.hpp"

namespace lanewise::test {
namespace {

const std::string hexagonal = "CRYST1   10.000   10.000   20.000  90.00  90.00 120.00 P 1           1\n";
const std::string carbon = "ATOM      1  CA  ALA A   1       1.000   2.000   3.000  1.00  0.00           C\n";
const std::string zinc = "HETATM    2 ZN    ZN A   2    -100.500-200.2501000.125  1.00  0.00          ZN2+\n";
const std::string water = "ATOM      3  OW  SOL     3       4.000   5.000   6.000\n";

}  // namespace

BOOST_AUTO_TEST_SUITE(pdb_reader)

BOOST_AUTO_TEST_CASE(atoms_and_cell) {
  const std::string text = hexagonal + "REMARK ATOM\n" + carbon + "TER\n" + zinc + water + "END\n";
  const Structure structure = read_text("a.pdb", text);
  BOOST_CHECK(structure.species == (Labels{"C", "Zn", "OW"}));
  check_close(structure.positions, {{1, 2, 3}, {-100.5, -200.25, 1000.125}, {4, 5, 6}});
  check_cell(structure.cell, {{10, 0, 0}, {-5, 5 * std::sqrt(3.0), 0}, {0, 0, 20}});
  check_saved_forms("a.pdb", text);
  check_same(read_text("a.ent", replaced(text, "HETATM", "\n  hetatm")), structure);
}

BOOST_AUTO_TEST_CASE(a_placeholder_cell_is_no_cell) {
  for (const std::string cell : {"", "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\n",
                                 "CRYST1    0.000    0.000    0.000   0.00   0.00   0.00\n"}) {
    check_cell(read_text("a.pdb", cell + carbon).cell, Vectors(3), {});
  }
}

BOOST_AUTO_TEST_CASE(models_are_frames) {
  const std::string taller = replaced(hexagonal, "   20.000", "   30.000");
  const std::string models = hexagonal + "MODEL        1\n" + carbon + "ENDMDL\nMODEL        2\n" + zinc + "ENDMDL\n" +
                             taller + "MODEL        2\n" + water + "ENDMDL\nEND\n";
  const std::string ends = hexagonal + carbon + "END\n" + zinc + "END\n" + taller + water;
  for (const std::string& text : {models, ends}) {
    check_same(read_text("a.pdb", text, 1), read_text("a.pdb", hexagonal + zinc));
    check_same(read_text("a.pdb", text, -1), read_text("a.pdb", taller + water));
    check_refused("a.pdb", text, "the file has 3", 3);
  }
}

BOOST_AUTO_TEST_CASE(order_survives_numbers_that_overflow) {
  std::string text;
  Vectors expected;
  for (int atom = 99'990; atom < 100'010; ++atom) {
    const Vec3d position = expected.emplace_back(Vec3d{atom % 1000 / 8.0, 0, 0});
    char line[81];
    std::snprintf(line, sizeof line, "ATOM%7d  O   HOH A%4d    %8.3f   0.000   0.000\n", atom, atom % 3, position.x);
    text += line;
  }
  for (const char* serial : {" 100000", "  A0000", "  *****"})
    BOOST_CHECK(read_text("a.pdb", replaced(text, " 100000", serial)).positions == expected);
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  check_refused("a.pdb", carbon + replaced(water, "   5.000", "********"), "line 2: atom 1: the coordinate '********'");
  check_refused("a.pdb", "ATOM 1 CA ALA A 1 1.0 2.0 3.0\n", "columns 31 to 38");
  check_refused("a.pdb", water.substr(0, 52), "the line ends before the coordinate does");
  check_refused("a.pdb", replaced(hexagonal, " 90.00", " 30.00") + carbon, "line 1: singular cell");
  check_refused("a.pdb", hexagonal.substr(0, 33) + repeated(" 5e-324", 3) + '\n' + carbon, "line 1: singular cell");
  check_refused("a.pdb", replaced(hexagonal, " 20.000", "-20.000") + carbon, "negative");
  check_refused("a.pdb", "MODEL 1\n" + carbon, "MODEL has no ENDMDL");
  check_refused("a.pdb", "MODEL 1\n" + carbon + "MODEL 2\n", "line 3: MODEL follows atoms");
  check_refused("a.pdb", replaced(carbon, "ATOM ", "ATOM\xC2\xA0") + water, "line 1: the record name");
  check_refused("a.pdb", hexagonal + "END\n", "no atoms");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
