// Atoms with few neighbours, which a GPU searches with a thread each.
#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

/// A gas with about two neighbours within a distance of 1, and a drop too small to change the choice of the search.
Scene gas_with_a_drop(SceneMaker& make, int spread) {
  Scene scene = make.any(700, 14, spread);
  for (int atom = 0; atom < 40; ++atom)
    scene.atoms.push_back(SceneMaker::rounded(scene.atoms[0] + make.point(-0.3, 0.3)));
  return scene;
}

/// On a device so small that these few atoms fill it.
Pairs search_filled(const Scene& scene, const NeighborOptions& options) {
  Device small = device();
  small.multiprocessors = 1;
  return search(scene, options, small);
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_gas_with_a_drop_in_every_layout_and_order) {
  SceneMaker make{11};
  for (const int spread : {0, 0, 2, 2, 300, 300}) {
    const Scene scene = gas_with_a_drop(make, spread);
    const Pairs expected = brute_force(scene, 1);
    BOOST_TEST_CONTEXT("spread " << spread) {
      const Pairs found = search_filled(scene, {.cutoff = 1, .layout = ListLayout::pairs});
      BOOST_TEST((sorted(found) == expected));
      BOOST_TEST((search_filled(scene, {.cutoff = 1, .layout = ListLayout::matrix, .vectors = true}) == found));
      BOOST_TEST((search_filled(scene, {.cutoff = 1, .half = true, .order = RowOrder::by_index}) == half_of(expected)));
      BOOST_TEST((search_filled(scene, {.cutoff = 1, .order = RowOrder::by_distance}) == by_distance(scene, expected)));
      BOOST_TEST((search_filled(scene, {.cutoff = 1, .nearest = 2}) == by_distance(scene, expected, 2)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_gas_with_queries_and_exclusions) {
  SceneMaker make{12};
  Scene scene = gas_with_a_drop(make, 1);
  NeighborOptions options{.cutoff = 1, .order = RowOrder::by_index};
  const Pairs all = brute_force(scene, 1);
  const auto excluded = [](const Pair& pair) { return (pair[0] + pair[1]) % 3 == 0; };
  for (const Pair& pair : filtered(all, excluded)) options.exclusions.push_back({pair[0], pair[1]});
  BOOST_TEST((search_filled(scene, options) == filtered(all, std::not_fn(excluded))));

  scene.queries.emplace(scene.atoms.begin(), scene.atoms.begin() + 300);
  BOOST_TEST((sorted(search_filled(scene, {.cutoff = 1})) == brute_force(scene, 1)));
}

BOOST_AUTO_TEST_CASE(a_gas_of_pairs_within_rounding_of_the_cutoff) {
  SceneMaker make{13};
  Scene scene = make.cube(300, 40);
  for (int atom = 0; atom < 300; ++atom) {
    const Vec3d direction = make.point(-1, 1);
    scene.atoms.push_back(scene.atoms[atom] + (atom % 2 == 0 ? 1 + 1e-11 : 1 - 1e-11) / length(direction) * direction);
  }
  BOOST_TEST((sorted(search_filled(scene, {.cutoff = 1})) == brute_force(scene, 1)));
}

BOOST_AUTO_TEST_CASE(gases_a_whole_number_of_the_open_axes_periods_apart) {
  SceneMaker make{14};
  Scene scene;
  for (const double x : {0.0, 256.0, 512.2, -1024.6}) {
    for (int atom = 0; atom < 150; ++atom) scene.atoms.push_back(Vec3d{x, 0, x} + make.point(-5, 5));
  }
  BOOST_TEST((sorted(search_filled(scene, {.cutoff = 1})) == brute_force(scene, 1)));
}
