// The stored cases, whose lists come from an independent brute force.
#include <lanewise/Formats/structure.hpp>

#include "Formats/pair_cases.hpp"
#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(every_stored_case_in_both_precisions_and_every_layout) {
  const std::vector<PairCase> cases = pair_cases();
  for (const PairCase& stored : cases) {
    BOOST_TEST_CONTEXT(stored.name) {
      const Structure structure = read_structure(stored.structure());
      const Scene scene{structure.cell, structure.positions};
      const Pairs expected = stored.pairs();
      const double cutoff = std::stod(stored.cutoff);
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
  BOOST_TEST(cases.size() == 29U);
}
