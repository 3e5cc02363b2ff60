// The values expected of the example are ParmEd's.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/line_reader.hpp>
#include <lanewise/Formats/prmtop.hpp>

#include "files.hpp"

namespace lanewise::test {
namespace {

const std::string& example() {
  static const std::string text = formats::read_bytes(source_dir() / "examples/peptide.prmtop.gz", 1 << 24);
  return text;
}

Prmtop parse(const std::string& text) { return read_prmtop(ScratchFile{"a.parm7", text}.path()); }

void check_prmtop_refused(const std::string& text, std::string_view words) {
  check_throws<InvalidInput>([&] { parse(text); }, words);
}

/// Overwrites the start of a section's values, from a column of a line.
std::string edited(std::string text, const std::string& flag, const std::string& values, int column = 0, int line = 0) {
  std::size_t at = text.find("%FORMAT", text.find("%FLAG " + flag + ' '));
  for (int passed = 0; passed <= line; ++passed) at = text.find('\n', at) + 1;
  return text.replace(at + column, values.size(), values);
}

std::string with_pointer(const std::string& text, int index, const std::string& value) {
  return edited(text, "POINTERS", std::string(8 - value.size(), ' ') + value, 8 * (index % 10), index / 10);
}

std::string without(const std::string& text, const std::string& flag) {
  return replaced(text, "%FLAG " + flag + ' ', "%FLAG UNUSED ");
}

std::string section(const std::string& flag, const std::string& values) {
  return "%FLAG " + flag + "\n%FORMAT(5E16.8)\n" + values + '\n';
}

}  // namespace

BOOST_AUTO_TEST_SUITE(prmtop)

BOOST_AUTO_TEST_CASE(the_example_has_its_terms) {
  const auto [topology, atom_names, residues, residue_names, periodic] =
      read_prmtop(source_dir() / "examples/peptide.prmtop.gz");
  BOOST_TEST(periodic);
  BOOST_TEST(topology.atoms() == 3022);
  BOOST_TEST(residue_names.size() == 753U);
  BOOST_TEST(atom_names[8] + residue_names[residues[8]] + residue_names[residues[3021]] == "CAALAWAT");
  BOOST_TEST((residues[5] == 0 && residues[6] == 1 && residues[3021] == 752));
  BOOST_TEST(topology.bonds.size() == 3021U);
  BOOST_TEST(topology.angles.size() == 36U);
  BOOST_TEST(topology.dihedrals.size() == 67U);
  BOOST_TEST(topology.scaled_pairs.size() == 41U);
  BOOST_TEST(topology.exclusions.size() == 4598U);
  BOOST_TEST(topology.masses[8] == 12.01);
  BOOST_CHECK_CLOSE_FRACTION(topology.charges[8], 0.0337, 1e-9);
  const PairCoefficients carbon = topology.lennard_jones[topology.types[8] * (topology.type_count + 1)];
  BOOST_CHECK_CLOSE_FRACTION(carbon.repulsion, 0.1094 * std::pow(2 * 1.908, 12), 1e-8);
  BOOST_CHECK_CLOSE_FRACTION(carbon.attraction, 2 * 0.1094 * std::pow(2 * 1.908, 6), 1e-8);

  const auto amide = std::ranges::find(topology.dihedrals, std::array{5, 4, 6, 8}, &Dihedral::atoms);
  BOOST_REQUIRE(amide != topology.dihedrals.end());
  BOOST_TEST((amide->periodicity == 2 && amide->barrier == 2.5));
  BOOST_CHECK_CLOSE_FRACTION(amide->phase, std::numbers::pi, 1e-6);
  BOOST_TEST((topology.cmaps.at(0).atoms == std::array{4, 6, 8, 14, 16}));
  BOOST_TEST(topology.cmap_grids.at(0).energies.at(24 * 1 + 2) == -0.20974);

  BOOST_TEST(topology.virtual_sites.size() == 750U);
  BOOST_TEST((topology.virtual_sites[0].site == 25 && topology.virtual_sites[0].parents == std::array{22, 23, 24}));
  BOOST_CHECK_CLOSE_FRACTION(topology.virtual_sites[0].weight, 0.14772, 1e-4);
}

BOOST_AUTO_TEST_CASE(saved_forms_and_harmless_sections_change_nothing) {
  std::vector<std::string> forms = saved_forms(example());
  forms.insert(forms.end(), {replaced(example(), "\n", "\n\n"), replaced(example(), "%FLAG MASS", "%flag mass"),
                             replaced(example(), "%FORMAT", "%COMMENT any text\n%FORMAT"),
                             replaced(example(), "(8F9.5)", "(8(F9.5))"), replaced(example(), "E+0", "D+0"),
                             example() + section("ATOM_BFACTOR", "  1.00000000E+00"),
                             example() + section("LENNARD_JONES_CCOEF", "  0.00000000E+00"),
                             without(without(example(), "SCEE_SCALE_FACTOR"), "SCNB_SCALE_FACTOR"),
                             edited(example(), "DIHEDRAL_PERIODICITY", " -1.00000000E+00")});
  const std::uint64_t expected = fingerprint(parse(example()).topology);
  for (const std::string& form : forms) BOOST_TEST(fingerprint(parse(form).topology) == expected);
}

BOOST_AUTO_TEST_CASE(each_dihedral_type_scales_its_own_pairs) {
  const auto pairs = parse(replaced(edited(example(), "SCEE_SCALE_FACTOR", "  4.00000000E+00", 16),
                                    "%FLAG SCNB_SCALE_FACTOR", "%FLAG UNUSED"))
                         .topology.scaled_pairs;
  const auto quartered = std::ranges::count(pairs, 0.25, &ScaledPair::coulomb_scale);
  BOOST_TEST(quartered > 0);
  BOOST_TEST(quartered + std::ranges::count(pairs, 1 / 1.2, &ScaledPair::coulomb_scale) == 41);
  BOOST_TEST(std::ranges::count(pairs, 0.5, &ScaledPair::lj_scale) == 41);
}

BOOST_AUTO_TEST_CASE(elements_are_inferred_even_from_repartitioned_masses) {
  const std::vector<int> expected = parse(example()).topology.atomic_numbers;
  const std::string unnumbered = without(example(), "ATOMIC_NUMBER");
  BOOST_TEST(parse(unnumbered).topology.atomic_numbers == expected);
  const std::string heavy_methyl = "  4.03200000E+00  2.93800000E+00  4.03200000E+00  4.03200000E+00";
  const std::string heavy_amide = "  1.19940000E+01  3.02400000E+00";
  BOOST_TEST(
      parse(edited(edited(unnumbered, "MASS", heavy_methyl), "MASS", heavy_amide, 16, 1)).topology.atomic_numbers ==
      expected);
}

BOOST_AUTO_TEST_CASE(terms_that_are_not_implemented_are_named) {
  for (const auto& [flag, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"CTITLE", "CHAMBER"},
           {"CHARMM_UREY_BRADLEY_COUNT", "Urey-Bradley"},
           {"LENNARD_JONES_14_ACOEF", "1-4 Lennard-Jones"},
           {"AMOEBA_FORCEFIELD", "the AMOEBA force field"},
           {"POLARIZABILITY", "polarisable"},
           {"LENNARD_JONES_CCOEF", "12-6-4"},
           {"LENNARD_JONES_DVALUE", "12-6-4"},
           {"VIRTUAL_SITE_FRAMES", "extra points"},
           {"MORSE_FORCE_CONSTANT", "'MORSE_FORCE_CONSTANT': an unknown force-field term"}}) {
    check_prmtop_refused(example() + section(flag, "  0.00000000E+00  1.00000000E+00"), words);
  }
  check_prmtop_refused(edited(example(), "IPOL", "       1"), "polarisable");
  check_prmtop_refused(with_pointer(example(), 9, "1"), "locally enhanced sampling");
  check_prmtop_refused(with_pointer(example(), 20, "1"), "perturbation");
  check_prmtop_refused(with_pointer(example(), 29, "1"), "solvent cap");
  check_prmtop_refused(edited(example(), "DIHEDRAL_PERIODICITY", "  1.50000000E+00"), "periodicity 1.5");
  check_prmtop_refused(edited(example(), "MASS", "  0.00000000E+00"), "atom 0 ('H1' in 'ACE') is an extra point");
  check_prmtop_refused(edited(example(), "AMBER_ATOM_TYPE", "EP  "), "only those of 4-site water");
  check_prmtop_refused(edited(example(), "BONDS_WITHOUT_HYDROGEN", "      66      87"), "5-site water");
}

BOOST_AUTO_TEST_CASE(a_hydrogen_bond_term_must_be_zero) {
  const std::string marked = with_pointer(edited(example(), "NONBONDED_PARM_INDEX", "      -1"), 19, "1");
  const auto with_coefficient = [&](const std::string& value) {
    return replaced(marked, "%FLAG HBOND_", "%FLAG UNUSED_\n%COMMENT ") + section("HBOND_ACOEF", "  0.00000000E+00") +
           section("HBOND_BCOEF", value);
  };
  BOOST_TEST(parse(with_coefficient("  0.00000000E+00")).topology.lennard_jones[0].repulsion == 0);
  check_prmtop_refused(with_coefficient("  2.38500000E+03"), "10-12 hydrogen-bond term");
}

BOOST_AUTO_TEST_CASE(faults_are_named) {
  check_prmtop_refused("", "a.parm7: empty file");
  check_prmtop_refused("title\n    22     7\n", "line 1: expected %VERSION and %FLAG");
  check_prmtop_refused(with_pointer(example(), 0, "99999999"), "above the limit of 16777216");
  check_prmtop_refused(with_pointer(example(), 1, "300"), "above the limit of 256");
  check_prmtop_refused(with_pointer(example(), 2, "99999999"), "BONDS_INC_HYDROGEN has 6786 values, but needs");
  check_prmtop_refused(with_pointer(example(), 0, "1x"), "line 7: %FLAG 'POINTERS': the value '1x'");
  check_prmtop_refused(without(example(), "CHARGE"), "%FLAG CHARGE is missing");
  check_prmtop_refused(example() + section("MASS", ""), "comes twice");
  check_prmtop_refused(replaced(example(), "(10I8)", "(10I0)"), "the format '(10I0)'");
  check_prmtop_refused(replaced(example(), "    3022", "   3022"), "do not fit the columns");
  check_prmtop_refused(edited(example(), "CHARGE", "             NaN"), "is not finite");
  check_prmtop_refused(edited(example(), "BONDS_WITHOUT_HYDROGEN", "      13"), "the offset 13");
  check_prmtop_refused(edited(example(), "BONDS_WITHOUT_HYDROGEN", "      99", 16), "the index 99, outside 1 to 14");
  check_prmtop_refused(edited(example(), "NUMBER_EXCLUDED_ATOMS", "       7"), "does not add up");
  check_prmtop_refused(edited(example(), "SCEE_SCALE_FACTOR", "  0.00000000E+00", 16), "by zero");
  check_prmtop_refused(example().substr(0, example().find("%FLAG CMAP_INDEX")), "%FLAG CMAP_INDEX is missing");
  for (const char* flag : {"JOIN_ARRAY", "ATOMS_PER_MOLECULE", "SCREEN"})
    check_prmtop_refused(example().substr(0, example().find(flag) + 500), std::string{"cut short in %FLAG "} + flag);
}

BOOST_AUTO_TEST_CASE(what_shifts_columns_is_named) {
  check_prmtop_refused(replaced(example(), "    3022", "\t3022"), "line 7: %FLAG 'POINTERS': a tab in column 1");
  check_prmtop_refused(edited(example(), "ATOM_NAME", "C\xCE\xB1"), "are not all printable ASCII");
}

BOOST_AUTO_TEST_CASE(a_section_that_never_ends_is_stopped) {
  const std::string head = example().substr(0, example().find("%FLAG ATOM_NAME"));
  const std::string endless = repeated(gzipped(repeated("1\n", 1 << 20)), 1000);
  for (const char* start : {"%FLAG ATOM_NAME\n%FORMAT(20a4)\n", "%FLAG CHARGE\n%FORMAT(1E1.0)\n"})
    check_prmtop_refused(gzipped(head + start) + endless, "more values than a %FLAG POINTERS above leaves room for");
  check_prmtop_refused(gzipped(with_pointer(head, 0, "99999999") + "%FLAG UNUSED\n") + endless,
                       "above the limit of 16777216");
  check_prmtop_refused(replaced(example(), "(20a4)", "(1024a1)"), "the field count '1024' is above the limit of 80");
}

BOOST_AUTO_TEST_CASE(damage_at_random_is_refused_or_gives_a_valid_topology) {
  std::mt19937 random{11};
  int refused = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string text = example();
    const std::size_t values = text.find('\n', text.find("%FORMAT", random() % text.rfind("%FORMAT")));
    text[std::min(values + random() % 80, text.size() - 1)] = "-09 \n"[random() % 5];
    try {
      const Topology topology = parse(text).topology;
      BOOST_CHECK_NO_THROW(topology.validate());
    } catch (const InvalidInput&) {
      ++refused;
    }
  }
  BOOST_TEST(refused > 20);
}

BOOST_AUTO_TEST_CASE(dhfr_has_the_constraints_that_openmm_finds, *boost::unit_test::precondition(has_reference_data)) {
  Topology topology = read_prmtop(reference_dir() / "amber/dhfr_jac.prmtop.gz").topology;
  BOOST_CHECK_SMALL(std::reduce(topology.charges.begin(), topology.charges.end()) + 11, 1e-4);
  constrain(topology, Constraints::water);
  BOOST_TEST(topology.constraints.size() == 3U * 7023);
  constrain(topology, Constraints::hydrogen_bonds);
  BOOST_TEST(topology.constraints.size() == 22'290U);
  BOOST_TEST(topology.bonds.size() == 1302U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
