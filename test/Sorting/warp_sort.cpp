#include "Sorting/tile_check.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(warp_sorts_of_keys) {
  check_tile_sort<unsigned, 1, 7>();
  check_tile_sort<unsigned, 64, 1>();
  check_tile_sort<int, 8, 32, 0, Descending>();
  check_tile_sort<float, 64, 6, partial | striped>();
  check_tile_sort<short, 4, 3, partial>();
  check_tile_sort<double, 16, 4, 0, Descending>();
  check_tile_sort<float, 16, 4, stable>();
}

BOOST_AUTO_TEST_CASE(warp_sorts_of_pairs) {
  check_tile_sort<float, 16, 8, with_values>();
  check_tile_sort<unsigned, 64, 3, with_values | partial | striped, Descending>();
  check_tile_sort<std::int64_t, 2, 5, with_values | stable>();
}

BOOST_AUTO_TEST_CASE(warp_sorts_with_storage) {
  check_tile_sort<unsigned, 64, 16, with_storage | with_values | stable | partial>();
  check_tile_sort<float, 4, 5, with_storage | with_values | stable | striped, Descending>();
  check_tile_sort<double, 8, 2, with_storage | partial>();
  check_tile_sort<int, 16, 1, with_storage | with_values | stable>();
}

BOOST_AUTO_TEST_CASE(warp_sorts_with_a_comparator) {
  check_tile_sort<unsigned, 64, 4, 0, ByLastDigits>();
  check_tile_sort<unsigned, 8, 3, with_values | partial | stable, ByLastDigits>();
}

BOOST_AUTO_TEST_CASE(warp_selection_of_the_smallest) {
  check_tile_sort<unsigned, 64, 4, 0, Ascending, 3>();
  check_tile_sort<float, 64, 4, with_values | stable | partial, Ascending, 11>();
}
