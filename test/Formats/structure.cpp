#include <iterator>
#include <sstream>

#include "files.hpp"
#include "tables.hpp"

namespace lanewise::test {
namespace {

const std::string two_frames = "1\n\nAr 1 2 3\n2\n\nNe 4 5 6\nKr 7 8 9\n";

Vectors next_vectors(std::istream& row, std::size_t count) {
  Vectors vectors(count);
  for (Vec3d& vector : vectors) row >> vector.x >> vector.y >> vector.z;
  return vectors;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(structure_files)

BOOST_AUTO_TEST_CASE(frames_count_from_either_end) {
  for (const int frame : {0, -2}) check_close(read_text("a.xyz", two_frames, frame).positions, {{1, 2, 3}});
  for (const int frame : {1, -1}) check_close(read_text("a.xyz", two_frames, frame).positions, {{4, 5, 6}, {7, 8, 9}});
  check_refused("a.xyz", two_frames, "a.xyz: there is no frame 2: the file has 2", 2);
  check_refused("a.xyz", two_frames, "no frame -3", -3);
  check_refused("a.xyz", two_frames, "no frame", std::numeric_limits<std::int64_t>::min());
  check_refused("a.xyz", two_frames + "5\n\nAr 0 0 0\n", "ends early: 5 atoms declared, 1 found", -1);
}

BOOST_AUTO_TEST_CASE(every_frame_from_the_end_is_its_frame_from_the_start) {
  constexpr int frames = 7;
  std::string xyz, pdb;
  for (int frame = 0; frame < frames; ++frame) {
    const std::string digit = std::to_string(frame + 2);
    xyz += "1\n" + std::string(30'000, 'x') + "\nAr " + digit + " 0 0\n";
    if (frame % 3 == 0) pdb += "CRYST1    " + digit + ".000    9.000    9.000  90.00  90.00  90.00\n";
    pdb += "ATOM      1  OW  SOL     1       " + digit + ".000   0.000   0.000\nEND\n";
  }
  for (const auto& [name, text] : {std::pair{"a.xyz", xyz}, {"a.xyz.gz", gzipped(xyz)}, {"a.pdb", pdb}}) {
    for (int frame = 0; frame < frames; ++frame) {
      const Structure found = read_text(name, text, frame - frames);
      check_close(found.positions, {{frame + 2.0, 0, 0}});
      check_same(found, read_text(name, text, frame));
    }
  }
  check_refused("a.xyz", replaced(xyz, "Ar 7", "Ar ?"), "line 18: atom 0: the coordinate '?'", -2);
}

BOOST_AUTO_TEST_CASE(a_number_that_overflows_in_conversion_is_refused) {
  check_refused("a.gro", "\n1\n    1SOL     OW    1 9.9e307 1.0e000 1.00000\n1 1 1\n",
                "line 3: atom 0: the coordinate is out of range");
  check_refused("a.xyz", "1\nProperties=pos:R:3:momenta:R:3:mass:R:1\n0 0 0 1e9 0 0 1e-300\n",
                "line 3: atom 0: the momentum is out of range");
}

BOOST_AUTO_TEST_CASE(a_blank_line_does_not_take_the_place_of_a_heading) {
  const std::string spaced = "1\n\nLattice=\"4 5 6\"\n\nAr 1 2 3\n\n";
  for (const int frame : {0, 1, -1})
    check_cell(read_text("a.xyz", spaced + spaced, frame).cell, {{4, 0, 0}, {0, 5, 0}, {0, 0, 6}});
  const std::string data = "1 atoms\n0 4 xlo xhi\n0 5 ylo yhi\nAtoms\n1 1 1 2 3\nVelocities\n1 1000 0 0\n";
  check_close(read_text("a.data", "\nunits = metal\n" + data).velocities, {{1, 0, 0}});
  check_close(read_text("a.data", "\n" + data).velocities, {{1000, 0, 0}});
}

BOOST_AUTO_TEST_CASE(a_tab_in_fixed_columns_is_named) {
  check_refused("a.pdb", "ATOM      1  CA  ALA A   1\t  -100.500   2.000   3.000  1.00\n",
                "atom 0: a tab in column 27");
  check_refused("a.pdb", "CRYST1\t 10.000   10.000   20.000  90.00  90.00  90.00 P 1\n", "line 1: a tab in column 7");
  check_refused("a.gro", "\n1\n    1SOL\tOW    1   0.126   1.624   1.679\n1 1 1\n", "atom 0: a tab in column 9");
}

BOOST_AUTO_TEST_CASE(the_name_chooses_the_format) {
  const Structure expected = read_text("a.xyz", two_frames, 1);
  for (const char* name : {"A.XYZ", "a.b.extxyz", "data.xyz", "a.xyz.gz"})
    check_same(read_text(name, two_frames, 1), expected);
  for (const char* name : {"A.Xyz.GZ", "a.xyz"}) check_same(read_text(name, gzipped(two_frames), -1), expected);
  check_refused("a.cif", two_frames, "a.cif: unknown format");
}

BOOST_AUTO_TEST_CASE(unreadable_files_are_named) {
  check_throws<InvalidInput>([] { read_structure("no/such.xyz"); }, "no/such.xyz: cannot open the file");
  for (const char* name : {"a.xyz", "a.pdb", "a.gro", "a.data"}) check_refused(name, "", "empty file");
  check_refused("a.xyz",
                std::string{"\xFF\xFE"
                            "1\0\n\0",
                            6},
                "UTF-16");
  check_refused("a.xyz", replaced(two_frames, "\n", "\r"), "lines must end in LF or CRLF");
}

BOOST_AUTO_TEST_CASE(damage_far_past_the_frame_spoils_a_gzip_file) {
  const std::string packed = gzipped(repeated(two_frames, 20'000));
  check_close(read_text("a.xyz.gz", packed, 39'998).positions, {{1, 2, 3}});
  check_refused("a.xyz.gz", packed.substr(0, packed.size() - 1), "a.xyz.gz: the gzip data is truncated");
  std::string wrong_checksum = packed;
  wrong_checksum[packed.size() - 8] ^= 1;
  check_refused("a.xyz.gz", wrong_checksum, "the gzip data is corrupt");
}

BOOST_AUTO_TEST_CASE(limits_lie_above_real_use) {
  constexpr int mebibyte = 1 << 20;
  check_close(read_text("a.xyz", "1\n" + std::string(mebibyte, 'x') + "\nAr 1 2 3\n").positions, {{1, 2, 3}});
  check_refused("a.xyz", "1000000000000\n\n", "line 1: the atom count '1000000000000' is above the limit");
  check_refused("a.xyz", "1\nLattice=\"" + repeated("1 ", mebibyte) + "\"\n",
                "lattice is longer than the limit of 64 KiB");
  check_refused("a.xyz", "2000000000\n\nAr 0 0 0\n", "2000000000 atoms declared, 1 found");
  check_refused("a.xyz.gz", repeated(gzipped(std::string(mebibyte, ' ')), 1000), "longer than the limit of 16 MiB");
  check_refused("a.pdb.gz", repeated(gzipped(repeated(std::string(63, ' ') + '\n', mebibyte / 64)), 1000),
                "blank lines run past the limit");
}

BOOST_AUTO_TEST_CASE(neighbor_cases_have_their_atoms) {
  const auto folder = source_dir() / "test/data/neighbors";
  for (auto& row : table_rows(folder / "cases.tsv")) {
    std::string name, cutoff;
    std::size_t atoms = 0;
    row >> name >> cutoff >> atoms;
    const Structure structure = read_structure(folder / (name + ".xyz"));
    BOOST_TEST(structure.positions.size() == atoms, name);
    BOOST_TEST(structure.species.size() == atoms, name);
  }
}

BOOST_AUTO_TEST_CASE(refused_cases_name_their_cause) {
  for (const std::string message : {
           "nan_coordinate.xyz, line 5: atom 2: the coordinate 'nan' is not finite",
           "singular_cell.xyz, line 2: singular cell: the periodic vectors are linearly dependent",
           "periodic_zero_vector.xyz, line 2: singular cell: zero vector on a periodic axis (the third)",
           "periodic_without_lattice.xyz, line 2: pbc has periodic axes but there is no Lattice",
           "truncated.xyz: the file ends early: 7 atoms declared, 4 found",
           "lattice_eight_numbers.xyz, line 2: Lattice needs 9 numbers",
           "bad_number.xyz, line 4: atom 1: the coordinate '********' is not a number",
           "empty_file.xyz: empty file: no atom count",
       }) {
    const auto path = source_dir() / "test/data/neighbors/refused" / message.substr(0, message.find_first_of(",:"));
    check_throws<InvalidInput>([&] { read_structure(path); }, message);
  }
}

BOOST_AUTO_TEST_CASE(files_from_other_programs, *boost::unit_test::precondition(has_reference_data)) {
  const auto folder = reference_dir() / "structures";
  for (auto& row : table_rows(folder / "expected.tsv")) {
    std::string name, pbc;
    std::int64_t frame = 0;
    std::size_t atoms = 0;
    row >> name >> frame >> atoms >> pbc;
    BOOST_TEST_CONTEXT(name << ", frame " << frame) {
      constexpr double table_digits = 1e-7;
      const Structure structure = read_structure(folder / name, frame);
      BOOST_REQUIRE_EQUAL(structure.positions.size(), atoms);
      check_cell(structure.cell, next_vectors(row, 3), {pbc[0] == 'T', pbc[1] == 'T', pbc[2] == 'T'}, table_digits);
      check_close({structure.positions.front(), structure.positions.back()}, next_vectors(row, 2), table_digits);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
