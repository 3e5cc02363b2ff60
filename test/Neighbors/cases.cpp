// The stored cases, whose lists come from an independent brute force.
#include <fstream>

#include <lanewise/Formats/structure.hpp>

#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(every_stored_case_in_both_precisions_and_every_layout) {
  const std::filesystem::path folder = source_dir() / "test/data/neighbors";
  std::ifstream table{folder / "cases.tsv"};
  std::string name;
  std::string rest;
  std::getline(table, rest);
  int cases = 0;
  for (double cutoff = 0; table >> name >> cutoff && std::getline(table, rest); ++cases) {
    BOOST_TEST_CONTEXT(name) {
      const Structure structure = read_structure(folder / (name + ".xyz"));
      const Scene scene{structure.cell, structure.positions};
      Pairs expected;
      std::ifstream file{folder / (name + ".pairs")};
      for (Pair pair; file >> pair[0] >> pair[1] >> pair[2] >> pair[3] >> pair[4];) expected.push_back(pair);

      BOOST_TEST((sorted(search<float>(scene, {.cutoff = cutoff, .layout = ListLayout::matrix})) == expected));
      BOOST_TEST((sorted(search<double>(scene, {.cutoff = cutoff, .layout = ListLayout::pairs, .vectors = true})) ==
                  expected));
      BOOST_TEST(
          (search<float>(scene, {.cutoff = cutoff, .order = RowOrder::by_index, .distances = true}) == expected));
      BOOST_TEST(
          (search<double>(
               scene, {.cutoff = cutoff, .half = true, .layout = ListLayout::compact, .order = RowOrder::by_index}) ==
           half_of(expected)));
      BOOST_TEST(
          (search<float>(scene, {.cutoff = cutoff, .layout = ListLayout::matrix, .nearest = 9, .vectors = true}) ==
           by_distance(scene, expected, 9)));
    }
  }
  BOOST_TEST(cases == 29);
}
