// Orders, the nearest, batches, filters and queries.
#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(sorted_rows_and_the_nearest_at_any_length) {
  SceneMaker make{1};
  for (const auto& [atoms, cutoff] : {std::pair{90, 1.0}, std::pair{30, 2.7}, std::pair{7, 10.0}}) {
    Scene scene = make.cube(atoms, 2.6);
    // On a coarse grid, many distances tie exactly.
    scene.cell = Cell::orthorhombic({2.5, 2.5, 2.5});
    for (Vec3d& atom : scene.atoms) atom = 0.25 * (4.0 * atom).as<int>().as<double>();
    const Pairs all = brute_force(scene, cutoff);
    BOOST_TEST((search(scene, {.cutoff = cutoff, .order = RowOrder::by_index}) == all));
    BOOST_TEST((search(scene, {.cutoff = cutoff, .layout = ListLayout::matrix, .order = RowOrder::by_distance}) ==
                by_distance(scene, all)));
    for (const int nearest : {1, 20, 700}) {
      const ListLayout layout = nearest == 20 ? ListLayout::pairs : ListLayout::matrix;
      BOOST_TEST((search<float>(scene, {.cutoff = cutoff, .layout = layout, .nearest = nearest, .distances = true}) ==
                  by_distance(scene, all, nearest)),
                 atoms << " atoms, nearest " << nearest);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_default_order_is_reproducible_whatever_the_layout) {
  const Scene scene = SceneMaker{2}.cube(emulated() ? 500 : 20'000, emulated() ? 4 : 13);
  const Pairs first = search(scene, {.cutoff = 1});
  BOOST_TEST((search(scene, {.cutoff = 1}) == first));
  BOOST_TEST((search<float>(scene, {.cutoff = 1, .layout = ListLayout::compact}) == first));
}

BOOST_AUTO_TEST_CASE(the_default_order_of_a_batch_does_not_depend_on_earlier_batches) {
  const Scene scene = SceneMaker{6}.cube(1200, 9);
  Stream stream{device()};
  const auto positions = upload(stream, scene.atoms);
  const auto cells = upload(stream, std::vector(8, scene.cell));
  const auto small = upload(stream, std::vector{0, 100, 250, 400, 550, 700, 800, 900, 1200});
  const auto crowded = upload(stream, std::vector{0, 0, 0, 0, 0, 0, 0, 1100, 1200});
  NeighborList<double> list{stream, {.cutoff = 1.5}};
  const auto find = [&](const Buffer<int>& offsets) {
    return read_pairs(stream, list.update({{positions, offsets}, cells.view()}));
  };
  const Pairs first = find(small);
  BOOST_TEST((sorted(find(crowded)) == filtered(brute_force(scene, 1.5), [](const Pair& pair) {
                return (pair[0] < 1100) == (pair[1] < 1100);
              })));
  BOOST_TEST((find(small) == first));
}

BOOST_AUTO_TEST_CASE(a_batch_of_mixed_systems_with_and_without_queries) {
  SceneMaker make{3};
  for (const bool with_queries : {false, true}) {
    std::vector<Cell> cells;
    std::array<std::vector<Vec3d>, 2> positions;
    std::array<std::vector<int>, 2> offsets{{{0}, {0}}};
    Pairs expected;
    for (const int atoms : {0, 1, 40, 0, 0, 3, emulated() ? 300 : 2100, 17, 2, 100, 0}) {
      Scene scene = make.any(atoms + 6, 0.7 + std::cbrt(atoms) * make.uniform(0.3, 1), make.below(2) * 200);
      if (with_queries) scene.queries = {scene.atoms.end() - make.below(7), scene.atoms.end()};
      scene.atoms.resize(atoms);
      for (Pair pair : brute_force(scene, 1)) {
        pair[0] += offsets[1].back();
        pair[1] += offsets[0].back();
        expected.push_back(pair);
      }
      cells.push_back(scene.cell);
      for (int set = 0; set < 2; ++set) {
        const std::vector<Vec3d>& own = set == 0 ? scene.atoms : scene.rows();
        positions[set].insert(positions[set].end(), own.begin(), own.end());
        offsets[set].push_back(static_cast<int>(positions[set].size()));
      }
    }
    Stream stream{device()};
    const auto device_cells = upload(stream, cells);
    const std::array device_positions{upload_as<float>(stream, positions[0]), upload_as<float>(stream, positions[1])};
    const std::array device_offsets{upload(stream, offsets[0]), upload(stream, offsets[1])};
    NeighborInput<float> input{{device_positions[0], device_offsets[0]}, device_cells.view()};
    if (with_queries) input.queries = AtomSet<float>{device_positions[1], device_offsets[1]};
    for (const ListLayout layout : {ListLayout::pairs, ListLayout::matrix}) {
      NeighborList<float> list{stream, {.cutoff = 1, .layout = layout, .order = RowOrder::by_index}};
      BOOST_TEST((read_pairs(stream, list.update(input)) == expected));
      NeighborList<float> unsorted{stream, {.cutoff = 1, .layout = layout}};
      BOOST_TEST((sorted(read_pairs(stream, unsorted.update(input))) == expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(queries_see_every_atom_and_exclusions_name_them_first) {
  SceneMaker make{4};
  Scene scene = make.any(200, 4, 1);
  scene.queries = make.cube(70, 6).atoms;
  (*scene.queries)[3] = scene.atoms[5];
  (*scene.queries)[5] = scene.atoms[3];
  const Pairs all = brute_force(scene, 1.2);
  BOOST_TEST(std::count(all.begin(), all.end(), Pair{3, 5, 0, 0, 0}) == 1);
  BOOST_TEST((sorted(search(scene, {.cutoff = 1.2, .vectors = true})) == all));
  BOOST_TEST((search(scene, {.cutoff = 1.2, .nearest = 4}) == by_distance(scene, all, 4)));
  BOOST_TEST((sorted(search(scene, {.cutoff = 1.2, .exclusions = {{3, 5}}})) ==
              filtered(all, [](const Pair& pair) { return pair[0] != 3 || pair[1] != 5; })));
}

BOOST_AUTO_TEST_CASE(cutoffs_by_type_and_exclusions) {
  SceneMaker make{5};
  const Scene scene = make.cube(150, 2.8);
  const std::vector<double> cutoffs{1.5, 0.9, 0, 0.9, 1.1, 0.7, 0, 0.7, 0.4};
  std::vector<int> types(150);
  for (int& type : types) type = make.below(3);
  std::vector<std::array<int, 2>> exclusions(900);
  for (auto& pair : exclusions) pair = {make.below(150), make.below(140)};
  const Pairs expected = filtered(brute_force(scene, 1.5), [&](const Pair& pair) {
    const auto listed = [&](int i, int j) {
      return std::count(exclusions.begin(), exclusions.end(), std::array{i, j}) > 0;
    };
    return length(scene.vector(pair)) < cutoffs[3 * types[pair[0]] + types[pair[1]]] && !listed(pair[0], pair[1]) &&
           !listed(pair[1], pair[0]);
  });
  Stream stream{device()};
  const auto positions = upload(stream, scene.atoms);
  const auto device_types = upload(stream, types);
  const auto find = [&](NeighborOptions options) {
    options.type_cutoffs = cutoffs;
    options.exclusions = exclusions;
    NeighborList<double> list{stream, options};
    return read_pairs(stream, list.update({{.positions = positions, .types = device_types}, scene.cell}));
  };
  BOOST_TEST((sorted(find({})) == expected));
  BOOST_TEST((sorted(find({.half = true, .layout = ListLayout::matrix})) == half_of(expected)));
  BOOST_TEST((find({.nearest = 5}) == by_distance(scene, expected, 5)));
}

BOOST_AUTO_TEST_CASE(more_than_2_to_the_31_pairs, *boost::unit_test::precondition(huge_tests_wanted)) {
  // A simple cubic crystal, in which every atom has the same neighbours.
  constexpr int side = 100;
  constexpr double cutoff = 8.1;
  Scene scene{Cell::orthorhombic({side, side, side}), {}};
  for (int i = 0; i < side * side * side; ++i)
    scene.atoms.push_back(Vec3i{i % side, i / side % side, i / side / side}.as<double>());
  const auto row_size = std::ssize(brute_force({Cell::orthorhombic({1, 1, 1}), {{0, 0, 0}}}, cutoff));
  Stream stream{device()};
  const auto positions = upload_as<float>(stream, scene.atoms);
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix}) {
    NeighborList<float> list{stream, {.cutoff = cutoff, .layout = layout, .shifts = false}};
    const NeighborView<float> view = list.update(positions, scene.cell);
    const std::int64_t stride = layout == ListLayout::rows ? row_size : view.stride;
    BOOST_TEST((view.entries == stride * view.rows && row_size * view.rows > std::int64_t{1} << 31));
    std::vector<int> last_row = download(stream, std::span(view.neighbors + view.entries - stride, row_size));
    std::sort(last_row.begin(), last_row.end());
    std::vector<int> expected;
    for (const Pair& pair : brute_force({scene.cell, scene.atoms, {{scene.atoms.back()}}}, cutoff))
      expected.push_back(pair[1]);
    expected.pop_back();  // the atom itself
    BOOST_TEST(last_row == expected);
  }
}
