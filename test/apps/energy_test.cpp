#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include <nlohmann/json.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

namespace tt = boost::test_tools;
using boost::unit_test::precondition;

std::vector<double> numbers_in(const std::string& text) {
  std::istringstream stream{text};
  return {std::istream_iterator<double>{stream}, {}};
}

double relative_rms_error(const std::vector<double>& found, const std::vector<double>& expected) {
  BOOST_TEST_REQUIRE(found.size() == expected.size());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error = std::hypot(error, found[i] - expected[i]);
    size = std::hypot(size, expected[i]);
  }
  return error / size;
}

/// The quoted path of a file among the Amber references.
std::string amber_file(const std::string& name) {
  return "'" + std::filesystem::absolute(reference_dir() / "amber" / name).string() + "'";
}

std::string nist_file(const std::string& name) { return std::filesystem::absolute(reference_dir() / "nist" / name); }

struct EnergyWorkspace : Workspace {
  EnergyWorkspace() { write("pair.xyz", dimer(1.5)); }

  [[nodiscard]] std::map<std::string, double> energies(const std::string& arguments) const {
    return nlohmann::json::parse(succeed("energy " + arguments + " --json --precision double").out);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(command_line, Workspace)

BOOST_AUTO_TEST_CASE(lists_the_device_under_test) {
  const Outcome outcome = shell("lanewise devices");
  BOOST_TEST(outcome.status == 0);
  check_contains(outcome.out, "\n" + std::string{name_of(device().platform)});
  check_contains(outcome.out, device().name);
}

BOOST_AUTO_TEST_CASE(explains_its_usage) {
  BOOST_TEST(shell("lanewise --help").status == 0);
  for (const auto& [command, words] : {std::pair{"lanewise", "Subcommands"},
                                       {"lanewise enrgy", "enrgy"},
                                       {"lanewise run in.toml --platform metal", "auto, cuda, hip, cpu, not 'metal'"},
                                       {"lanewise run in.toml --precision half", "single, mixed, double"}}) {
    const Outcome outcome = shell(command);
    BOOST_TEST(outcome.status == 2);
    check_contains(outcome.err, words);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(energy, EnergyWorkspace)

BOOST_AUTO_TEST_CASE(matches_nist_energies, *precondition(has_reference_data)) {
  std::istringstream table{read(nist_file("lj_energies.tsv"))};
  std::string skipped;
  std::getline(table, skipped);
  int rows = 0;
  for (std::string name, form, cutoff; table >> name >> skipped >> form >> cutoff; ++rows) {
    std::array<double, 3> expected{};
    table >> skipped >> skipped >> skipped >> skipped >> expected[0] >> expected[1] >> expected[2];
    BOOST_TEST_CONTEXT(name << ' ' << form << ' ' << cutoff) {
      const auto found = energies("'" + nist_file(name + ".xyz") + "' --lj 1 1 --cutoff " + cutoff + " --form " + form);
      BOOST_TEST(found.at("total") == expected[0], tt::tolerance(1e-9));
      BOOST_TEST(found.at("lj") == found.at("total"));
      BOOST_TEST(found.at("virial") == expected[1], tt::tolerance(1e-9));
      BOOST_TEST(found.at("dispersion_correction") == expected[2], tt::tolerance(1e-9));
    }
  }
  BOOST_TEST(rows == 12);
}

BOOST_AUTO_TEST_CASE(matches_nist_forces, *precondition(has_reference_data)) {
  for (const std::string name : {"lj_config1", "lj_config2", "lj_config4", "lj_triclinic"}) {
    const std::vector<double> expected = numbers_in(read(nist_file(name + ".forces_rc3.txt")));
    for (const auto& [precision, tolerance] : {std::pair{"mixed", 1e-5}, {"double", 1e-9}}) {
      succeed("energy '" + nist_file(name + ".xyz") + "' --lj 1 1 --cutoff 3 --forces f --overwrite --precision " +
              precision);
      const double error = relative_rms_error(numbers_in(read("f")), expected);
      BOOST_TEST_INFO(name << ' ' << precision);
      BOOST_TEST(error < tolerance);
    }
  }
}

BOOST_AUTO_TEST_CASE(matches_amber_terms_and_forces, *precondition(has_reference_data)) {
  for (const auto& [name, topology] :
       {std::pair<std::string, std::string>{"ala2_gas", ".prmtop"}, {"ubiquitin_cmap_4site", ".prmtop.gz"}}) {
    BOOST_TEST_CONTEXT(name) {
      const auto found = energies(amber_file(name + ".inpcrd") + " --topology " + amber_file(name + topology) +
                                  " --cutoff 9 --ewald-tolerance 1e-6 --forces f --overwrite");
      std::istringstream table{shell("cat " + amber_file(name + ".energy.tsv")).out};
      int terms = 0;
      for (std::string key, value; table >> key && std::getline(table, value);) {
        if (!found.contains(key)) continue;
        const double expected = std::stod(value);
        const double relative = key == "coulomb" || key == "total" ? 1e-5 : 1e-6;
        BOOST_TEST_INFO(key);
        BOOST_TEST(std::abs(found.at(key) - expected) < std::max(1e-4, relative * std::abs(expected)));
        ++terms;
      }
      BOOST_TEST(terms == (name == "ala2_gas" ? 9 : 10));
      const std::string forces = shell("gzip -dc " + amber_file(name + ".forces.txt.gz")).out;
      BOOST_TEST(relative_rms_error(numbers_in(read("f")), numbers_in(forces)) < 1e-5);
    }
  }
}

BOOST_AUTO_TEST_CASE(sums_the_terms_of_a_topology) {
  use_peptide();
  const std::string peptide = "peptide.rst7.gz --topology peptide.prmtop.gz";
  const auto found = energies(peptide);
  double sum = 0;
  for (const char* term : {"bond", "angle", "dihedral", "cmap", "lj14", "coulomb14", "lj", "coulomb"}) {
    BOOST_TEST(found.at(term) != 0);
    sum += found.at(term);
  }
  BOOST_TEST(found.at("total") == sum, tt::tolerance(1e-12));
  BOOST_TEST(found.at("virial") != 0);
  BOOST_TEST(found.at("dispersion_correction") < 0);
  BOOST_TEST((energies(peptide + " --cutoff 9 --ewald-tolerance 5e-4") == found));
  BOOST_TEST(energies(peptide + " --cutoff 8").at("lj") > found.at("lj"));
  BOOST_TEST(energies(peptide + " --ewald-tolerance 5e-3").at("coulomb") != found.at("coulomb"));
}

BOOST_AUTO_TEST_CASE(refuses_what_does_not_fit_a_topology) {
  use_peptide();
  write("one.rst7", "one\n    1\n   0.0000000   0.0000000   0.0000000\n");
  BOOST_TEST(shell("gzip -dc peptide.rst7.gz | sed '$d' >unboxed.rst7").status == 0);
  const std::string topology = " --topology peptide.prmtop.gz";
  check_refused("energy one.rst7" + topology, "one.rst7 has 1 atoms, but peptide.prmtop.gz has 3022");
  check_refused("energy unboxed.rst7" + topology, "unboxed.rst7 has no box");
  check_refused("energy pair.xyz --lj 1 1 --ewald-tolerance 1e-5", "requires --topology");
  const std::string peptide = "energy peptide.rst7.gz" + topology;
  for (const char* option : {" --lj 1 1", " --form shifted", " --frame 1"}) check_refused(peptide + option, "excludes");
  check_refused(peptide + " --ewald-tolerance 0", "tolerance");
  check_refused(peptide + " --cutoff 0.9", "cutoff");
  check_refused(peptide + " --forces peptide.prmtop.gz --overwrite", "is an input");
}

BOOST_AUTO_TEST_CASE(prints_every_digit_of_each_form, *boost::unit_test::tolerance(1e-13)) {
  const double plain = pair_energy(1.5, 1.1, 2);
  BOOST_TEST(energies("pair.xyz --lj 1.1 2").at("total") == plain);
  BOOST_TEST(energies("pair.xyz --lj 1.1 2 --form Shifted").at("total") == plain - pair_energy(2.5 * 1.1, 1.1, 2));
  BOOST_TEST(energies("pair.xyz --lj 1.1 2 --cutoff 1.4").at("total") == 0.0);
  const std::string table = succeed("energy --lj 1.1 2 pair.xyz --precision DOUBLE").out;
  BOOST_TEST(std::stod(table.substr(table.find(' '))) == plain);
}

BOOST_AUTO_TEST_CASE(corrects_the_virial_for_the_tail) {
  write("box.xyz", "2\nLattice=\"10 0 0 0 10 0 0 0 10\"\nAr 0 0 0\nAr 5 5 5\n");
  const double expected = 16 * std::acos(-1.0) * 4 / 1000 * (2 * std::pow(3, -9) / 3 - std::pow(3, -3));
  BOOST_TEST(energies("box.xyz --lj 1 1 --cutoff 3").at("dispersion_virial") == expected, tt::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(reads_the_chosen_frame) {
  write("two.xyz", dimer(1.5) + dimer(2));
  BOOST_TEST(energies("two.xyz --lj 1 1 --frame -1").at("total") == pair_energy(2, 1, 1), tt::tolerance(1e-13));
}

BOOST_AUTO_TEST_CASE(single_means_mixed_and_is_the_default) {
  const std::string by_default = succeed("energy pair.xyz --lj 1 1").out;
  BOOST_TEST(by_default == succeed("energy pair.xyz --lj 1 1 --precision single").out);
  BOOST_TEST(by_default != succeed("energy pair.xyz --lj 1 1 --precision double").out);
}

BOOST_AUTO_TEST_CASE(replaces_forces_only_when_asked) {
  const std::string earlier(1000, '#');
  write("f", earlier);
  check_refused("energy pair.xyz --lj 1 1 --forces f", "f already exists; pass --overwrite");
  BOOST_TEST(read("f") == earlier);
  succeed("energy pair.xyz --lj 1 1 --forces f --overwrite");
  BOOST_TEST(numbers_in(read("f")).size() == 6);
  BOOST_TEST(read("f").find('#') == std::string::npos);
  check_refused("energy pair.xyz --lj 1 1 --forces ./pair.xyz --overwrite", "is an input");
  BOOST_TEST(read("pair.xyz") == dimer(1.5));
}

BOOST_AUTO_TEST_CASE(writes_forces_to_streams_and_empty_files) {
  write("empty", "");
  const std::string table = succeed("energy pair.xyz --lj 1 1 --forces empty").out;
  const std::string to_stdout = "energy pair.xyz --lj 1 1 --forces /dev/stdout";
  BOOST_TEST(succeed(to_stdout).out == read("empty") + table);
  BOOST_TEST(shell(on_device(to_stdout) + " | cat").out == read("empty") + table);
  BOOST_TEST(succeed("energy pair.xyz --lj 1 1 --forces /dev/null").out == table);
}

BOOST_AUTO_TEST_CASE(names_the_cause_of_a_failure) {
  write("overlap.xyz", dimer(0));
  write("short.xyz", "3\n\nAr 0 0 0\n");
  check_refused("energy missing.xyz --lj 1 1 --forces f", "missing.xyz");
  check_refused("energy short.xyz --lj 1 1 --forces f", "short.xyz");
  check_refused("energy overlap.xyz --lj 1 1 --forces f", "atom");
  check_refused("energy pair.xyz", "--lj is required");
  check_refused("energy pair.xyz --lj -1 1", "sigma");
  check_refused("energy pair.xyz --lj 1 nan", "epsilon");
  check_refused("energy pair.xyz --lj 1 1 --cutoff -1", "cutoff");
  check_refused("energy pair.xyz --lj 1 1 --forces nowhere/f", "cannot write nowhere/f: No such file");
  check_refused("energy pair.xyz --lj 1 1 --forces /dev/full", "No space left");
  check_refused("energy pair.xyz --lj 1 1 >/dev/full", "cannot write to standard output");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
