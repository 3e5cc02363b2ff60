#include "files.hpp"

namespace lanewise::test {
namespace {

std::string one_atom(const std::string& comment, const std::string& atom = "Ar 1 2 3") {
  return "1\n" + comment + "\n" + atom + "\n";
}

Structure read_atom(const std::string& properties, const std::string& atom) {
  return read_text("a.xyz", one_atom("Properties=" + properties, atom));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(xyz_reader)

BOOST_AUTO_TEST_CASE(every_spelling_of_a_cell) {
  for (const char* comment : {
           R"(Lattice="4 0 0 1 5 0 2 3 6" pbc="T F T")",
           R"(PBC = "true false TRUE"  lattice = '4 0 0 1 5 0 2 3 6')",
           R"(Lattice={4 0 0 1 5 0 2 3 6} pbc={1 0 1})",
           R"(Lattice=[4,0,0,1,5,0,2,3,6] pbc=[T, F, T])",
           R"("Lattice"=[[4, 0, 0], [1, 5, 0], [2, 3, 6]] pbc=[True,False,True])",
           R"(note="a \" pbc=T" flag names=["]", "b"] empty= Lattice="4 0 0 1 5 0 2 3 6", pbc="T F T" 'tis all)",
       }) {
    BOOST_TEST_CONTEXT(comment) {
      check_cell(read_text("a.xyz", one_atom(comment)).cell, {{4, 0, 0}, {1, 5, 0}, {2, 3, 6}}, {true, false, true});
    }
  }
  check_cell(read_text("a.xyz", one_atom("Lattice=[4, 5, 6]")).cell, {{4, 0, 0}, {0, 5, 0}, {0, 0, 6}});
}

BOOST_AUTO_TEST_CASE(a_free_comment_gives_plain_xyz) {
  for (const char* comment :
       {"", "Ada's 5\" cube [draft", "\"open", "i = 3, E = -1.5", "lattice relaxed, no pbc", "=", "7"}) {
    check_same(read_text("a.xyz", one_atom(comment, "Ar 1 2 3 0.5 more")), {{}, {"Ar"}, {{1, 2, 3}}, {}});
  }
}

BOOST_AUTO_TEST_CASE(columns_come_in_any_order) {
  for (const std::string name : {"velo", "vel", "velocities", "Velocity"}) {
    check_same(read_atom("id:I:1:" + name + ":R:3:fixed:L:1:pos:R:3:species:S:1", "9 4 5 6 T 1 2 3 Ne"),
               {{}, {"Ne"}, {{1, 2, 3}}, {{4, 5, 6}}});
  }
  BOOST_CHECK(read_atom("Z:I:1:pos:R:3", "14 0 0 0").species == Labels{"Si"});
  BOOST_CHECK(read_atom("\"pos:R:3\"", "0 0 0").species == Labels{"X"});
}

BOOST_AUTO_TEST_CASE(momenta_become_velocities_in_angstrom_per_fs) {
  const double unit = 1e-5 * std::sqrt(1.602176634e-19 / 1.66053906660e-27);  // sqrt(eV / Da)
  const Structure weighed = read_atom("species:S:1:pos:R:3:masses:R:1:momenta:R:3", "Ar 0 0 0 2 2 4 6");
  check_close(weighed.velocities, {unit * Vec3d{1, 2, 3}}, 1e-9);
  BOOST_CHECK(weighed.velocity_unit == VelocityUnit::angstrom_per_fs);
  check_close(read_atom("species:S:1:pos:R:3:momenta:R:3", "Ar 0 0 0 39.948 0 0").velocities, {{unit, 0, 0}}, 1e-5);
}

BOOST_AUTO_TEST_CASE(a_key_names_the_unit_of_velocities) {
  const auto check = [](const std::string& key, double speed, VelocityUnit unit) {
    const Structure structure = read_text("a.xyz", one_atom("Properties=pos:R:3:velo:R:3 " + key, "0 0 0 2 0 0"));
    check_close(structure.velocities, {{speed, 0, 0}});
    BOOST_TEST((structure.velocity_unit == unit), key);
  };
  check("velocity_unit=\"Angstrom/ps\"", 2e-3, VelocityUnit::angstrom_per_fs);
  check("velocity_unit=m/s", 2e-5, VelocityUnit::angstrom_per_fs);
  check("velocity_unit=reduced", 2, VelocityUnit::reduced);
  for (const char* key : {"", "velocity_unit=knots", "velocity_unit=\"\""}) check(key, 2, VelocityUnit::unknown);
}

BOOST_AUTO_TEST_CASE(typed_files_read_as_clean_ones) {
  const std::string clean = "2\nLattice=\"4 0 0 0 5 0 0 0 6\"\nAr 1.5 -0.25 300\nNe 0.5 2 0\n";
  check_saved_forms("a.xyz", clean);
  check_same(
      read_text("a.xyz", "\n +2\n\tLattice=\"+4. 0 0\t0 5d0 0 0 0 6\"\n\n Ar\t+1.5 -2.5D-01 3E+2\n\nNe .5 2. -0\n"),
      read_text("a.xyz", clean));
}

BOOST_AUTO_TEST_CASE(each_frame_has_its_own_cell_and_columns) {
  const std::string text = one_atom("Lattice=[1,2,3] Properties=pos:R:3:velo:R:3", "0 0 0 1 1 1") + "\n" + one_atom("");
  check_same(read_text("a.xyz", text, 1), {{}, {"Ar"}, {{1, 2, 3}}, {}});
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  const std::pair<std::string, std::string> cases[]{
      {"-1\n\n", "line 1: the atom count '-1' is not a whole number"},
      {one_atom("") + "Ar 4 5 6\n", "line 4: expected a new frame or the end of the file after the 1 atoms"},
      {one_atom("", "Ar 1 2"), "line 3: atom 0: expected 4 columns"},
      {one_atom("", "Ar 1,5 2 3"), "'1,5' is not a number"},
      {one_atom("", "Ar +-1 2 3"), "'+-1' is not a number"},
      {one_atom("", "Ar 1e999 2 3"), "out of range"},
      {one_atom("Lattice=\"4 0 0 0 4 0 0 0 4"), "line 2: a quote or bracket is not closed"},
      {one_atom("note=\"a Lattice=\"4 0 0 0 4 0 0 0 4\""), "not closed"},
      {one_atom("Lattice=4 0 0 0 4 0 0 0 4"), "Lattice needs 9 numbers in quotes"},
      {one_atom("Lattice="), "Lattice has no value"},
      {one_atom("Lattice=[1,1,1] lattice=[2,2,2]"), "given twice"},
      {one_atom("Lattice=[1,1,1] pbc=T T F"), "pbc needs 3 flags"},
      {one_atom("pbc=\"F F maybe\""), "'maybe' is neither T nor F"},
      {one_atom("Properties=species:S:1:pos:R"), "triples"},
      {one_atom("Properties=species:S:1:pos:Q:3"), "is not S, I, R or L"},
      {one_atom("Properties=species:S:1:pos:R:2"), "gives pos 2 columns, not 3"},
      {one_atom("Properties=species:S:1:forces:R:3"), "no pos"},
      {one_atom("Properties=species:S:1:pos:R:3", "Ar 7 1 2 3"), "expected 4 columns"},
      {one_atom("Properties=pos:R:3:mass:R:1:momenta:R:3", "0 0 0 0 1 1 1"), "positive mass"},
  };
  for (const auto& [text, words] : cases) check_refused("a.xyz", text, words);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
