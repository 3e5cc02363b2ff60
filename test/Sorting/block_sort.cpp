#include "Sorting/tile_check.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(block_sorts_of_keys_at_every_tier) {
  check_tile_sort<unsigned, 128, 32, whole_block>();
  check_tile_sort<float, 256, 3, whole_block | partial | striped, Descending>();
  check_tile_sort<std::int64_t, 512, 4, whole_block>();
  check_tile_sort<int, 1024, 2, whole_block>();
}

BOOST_AUTO_TEST_CASE(block_sorts_of_pairs) {
  check_tile_sort<float, 192, 6, whole_block | with_values | stable | partial>();
  check_tile_sort<unsigned, 1024, 4, whole_block | with_values | striped, Descending>();
  check_tile_sort<double, 128, 1, whole_block | with_values>();
}

BOOST_AUTO_TEST_CASE(block_sorts_with_a_comparator) {
  check_tile_sort<unsigned, 128, 5, whole_block | with_values | stable | partial, ByLastDigits>();
}

BOOST_AUTO_TEST_CASE(block_selection_of_the_smallest) {
  check_tile_sort<unsigned, 256, 4, whole_block | with_values, Ascending, 40>();
  check_tile_sort<int, 256, 2, whole_block, Ascending, 150>();
}
