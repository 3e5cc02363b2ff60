/// @file
/// `lanewise neighbors` against exact lists.
#include <algorithm>
#include <map>
#include <tuple>

#include <lanewise/Formats/structure.hpp>

#include "Formats/pair_cases.hpp"
#include "workspace.hpp"

namespace lanewise::test {
namespace {

std::string arguments(const std::filesystem::path& file, const std::string& cutoff) {
  return "neighbors '" + file.string() + "' --cutoff " + cutoff;
}

std::string arguments(const PairCase& listed) { return arguments(listed.structure(), listed.cutoff); }

std::string lines_of(const std::vector<ListedPair>& pairs) {
  std::ostringstream text;
  for (const auto& [i, j, x, y, z] : pairs) text << i << ' ' << j << ' ' << x << ' ' << y << ' ' << z << '\n';
  return text.str();
}

/// Each atom's nearest in the full list, with ties going to the lower index.
std::vector<ListedPair> nearest_of(const PairCase& listed, int nearest) {
  const Structure structure = read_structure(listed.structure());
  std::vector<ListedPair> pairs = listed.pairs();
  std::ranges::stable_sort(pairs, {}, [&](const ListedPair& pair) {
    Vec3d vector = structure.positions[pair[1]] - structure.positions[pair[0]];
    for (int axis = 0; axis < 3; ++axis) vector += static_cast<double>(pair[2 + axis]) * structure.cell.vectors[axis];
    return dot(vector, vector);
  });
  std::map<int, int> taken;
  std::vector<ListedPair> kept;
  for (const ListedPair& pair : pairs) {
    if (++taken[pair[0]] <= nearest) kept.push_back(pair);
  }
  std::ranges::sort(kept);
  return kept;
}

const std::string dimer_pairs = "0 1 0 0 0\n1 0 0 0 0\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(neighbors, Workspace)

BOOST_AUTO_TEST_CASE(writes_every_case_exactly) {
  for (const PairCase& listed : pair_cases()) {
    for (const std::string precision : {"single", "double"}) {
      const std::string found = succeed(arguments(listed) + " --precision " + precision).out;
      BOOST_TEST((found == read(listed.list())), listed.name << " in " << precision << " precision");
    }
  }
}

BOOST_AUTO_TEST_CASE(writes_half_lists) {
  for (const PairCase& listed : {pair_case("cutoff_exceeds_cell"), pair_case("skewed_unreduced")}) {
    BOOST_TEST((succeed(arguments(listed) + " --half").out == lines_of(listed.pairs(true))), listed.name);
  }
}

BOOST_AUTO_TEST_CASE(writes_the_nearest_sorted_by_index) {
  for (const auto& [name, nearest] : {std::pair{"triclinic_translated", 12}, {"exact_ties", 8}, {"count_33", 1000}}) {
    const PairCase listed = pair_case(name);
    const std::string found = succeed(arguments(listed) + " --nearest " + std::to_string(nearest)).out;
    BOOST_TEST((found == lines_of(nearest_of(listed, nearest))), name);
  }
}

BOOST_AUTO_TEST_CASE(writes_a_list_of_many_pieces) {
  constexpr int atoms = 4000;
  constexpr int reach = 100;
  std::string chain = std::to_string(atoms) + "\n\n";
  std::vector<ListedPair> expected;
  for (int i = 0; i < atoms; ++i) {
    chain += "C " + std::to_string(i) + " 0 0\n";
    for (int j = std::max(i - reach, 0); j <= std::min(i + reach, atoms - 1); ++j) {
      if (j != i) expected.push_back({i, j, 0, 0, 0});
    }
  }
  write("chain.xyz", chain);
  BOOST_TEST(succeed("neighbors chain.xyz --cutoff 100.5 -o pairs").out == "");
  BOOST_TEST((read("pairs") == lines_of(expected)));
}

BOOST_AUTO_TEST_CASE(reads_the_chosen_frame) {
  write("two.xyz", dimer(3) + dimer(1));
  BOOST_TEST(succeed("neighbors two.xyz --cutoff 2").out == "");
  BOOST_TEST(succeed("neighbors two.xyz --cutoff 2 --frame -1").out == dimer_pairs);
  check_refused("neighbors two.xyz --cutoff 2 --frame 2", "there is no frame 2");
}

BOOST_AUTO_TEST_CASE(rounds_coordinates_only_when_asked) {
  write("close.xyz", "2\n\nAr 0 0 0\nAr 1.999999999 0 0\n");
  BOOST_TEST(succeed("neighbors close.xyz --cutoff 2").out == dimer_pairs);
  BOOST_TEST(succeed("neighbors close.xyz --cutoff 2 --precision mixed").out == "");
}

BOOST_AUTO_TEST_CASE(replaces_a_file_only_when_asked) {
  write("pair.xyz", dimer(1));
  succeed("neighbors pair.xyz --cutoff 0.5 -o pairs");
  BOOST_TEST(read("pairs") == "");
  succeed("neighbors pair.xyz --cutoff 2 -o pairs");
  check_refused("neighbors pair.xyz --cutoff 0.5 -o pairs", "pairs already exists; pass --overwrite");
  check_refused("neighbors pair.xyz --cutoff 0 -o pairs --overwrite", "cutoff");
  BOOST_TEST(read("pairs") == dimer_pairs);
  succeed("neighbors pair.xyz --cutoff 0.5 -o pairs --overwrite");
  BOOST_TEST(read("pairs") == "");
  check_refused("neighbors pair.xyz --cutoff 2 -o pair.xyz --overwrite", "is an input");
}

BOOST_AUTO_TEST_CASE(names_the_cause_of_each_refused_case) {
  const std::map<std::string, std::string> causes{
      {"nan_coordinate", "line 5: atom 2: the coordinate 'nan' is not finite"},
      {"singular_cell", "linearly dependent"},
      {"periodic_zero_vector", "zero vector on a periodic axis (the third)"},
      {"periodic_without_lattice", "periodic axes but there is no Lattice"},
      {"truncated", "7 atoms declared, 4 found"},
      {"lattice_eight_numbers", "line 2: Lattice needs 9 numbers"},
      {"bad_number", "line 4: atom 1: the coordinate '********' is not a number"},
      {"negative_cutoff", "cutoff must be positive"},
      {"empty_file", "empty file: no atom count"}};
  const std::filesystem::path folder = pair_cases_dir() / "refused";
  for (auto& row : table_rows(folder / "refused.tsv")) {
    std::string name, cutoff;
    row >> name >> cutoff;
    check_refused(arguments(folder / (name + ".xyz"), cutoff) + " -o pairs", causes.at(name));
  }
}

BOOST_AUTO_TEST_CASE(names_the_cause_of_other_failures) {
  write("pair.xyz", dimer(1));
  write("tiny.xyz", "1\nLattice=[1e-6,1e-6,1e-6]\nAr 0 0 0\n");
  write("far.xyz", "2\nLattice=[5,5,5]\nAr 0 0 0\nAr 1e15 0 0\n");
  check_refused("neighbors pair.xyz", "--cutoff is required");
  check_refused("neighbors pair.xyz --cutoff nan", "cutoff must be positive and finite");
  check_refused("neighbors pair.xyz --cutoff 2 --nearest 0", "--nearest");
  check_refused("neighbors pair.xyz --cutoff 2 --nearest 1 --half", "excludes");
  check_refused("neighbors tiny.xyz --cutoff 2 -o pairs", "cell");
  check_refused("neighbors far.xyz --cutoff 2 -o pairs", "atom 1");
  check_refused("neighbors pair.xyz --cutoff 2 -o /dev/full", "No space left");
  check_refused("neighbors pair.xyz --cutoff 2 >/dev/full", "cannot write to standard output");
}

BOOST_AUTO_TEST_CASE(counts_the_pairs_of_files_from_other_programs,
                     *boost::unit_test::precondition(has_reference_data)) {
  const std::filesystem::path folder = std::filesystem::absolute(reference_dir()) / "structures";
  for (auto& row : table_rows(folder / "expected.tsv")) {
    std::vector<std::string> fields;
    for (std::string field; std::getline(row, field, '\t');) fields.push_back(field);
    const auto [name, frame, cutoff, pairs] = std::tuple{fields.at(0), fields.at(1), fields.at(7), fields.at(8)};
    const std::string found = succeed(arguments(folder / name, cutoff) + " --frame " + frame).out;
    BOOST_TEST_INFO(name << ", frame " << frame);
    BOOST_TEST(std::ranges::count(found, '\n') == std::stol(pairs));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
