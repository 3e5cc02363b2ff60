#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(bad_options_are_refused_in_words) {
  const Scene scene = SceneMaker{1}.cube(5, 3);
  const auto refused = [&](const NeighborOptions& options, std::string_view words) {
    check_throws<InvalidInput>([&] { search(scene, options); }, words);
  };
  refused({.cutoff = -1}, "cutoff must be positive");
  refused({.cutoff = NAN}, "cutoff must be positive");
  refused({.cutoff = 1, .skin = -1}, "skin");
  refused({.cutoff = 1, .half = true, .nearest = 2}, "no half list");
  refused({.cutoff = 1, .skin = 1, .nearest = 2}, "cannot have a skin");
  refused({.type_cutoffs = {1, 2}}, "square matrix");
  refused({.type_cutoffs = {1}}, "5 atoms have 0 types");
  refused({.cutoff = 1, .exclusions = {{1, 5}}}, "names atom 5 of 5");
}

BOOST_AUTO_TEST_CASE(bad_atoms_and_cells_are_named_and_the_list_recovers) {
  const Scene good = SceneMaker{2}.cube(50, 3);
  for (const double skin : {0.0, 0.2}) {
    Stream stream{device()};
    NeighborList<double> list{stream, {.cutoff = 1 - skin, .skin = skin, .layout = ListLayout::compact}};
    const auto refused = [&](const std::function<void(Scene&)>& spoil, std::string_view words) {
      Scene scene = good;
      spoil(scene);
      const auto cell = upload(stream, std::span{&scene.cell, 1});
      check_throws<InvalidInput>([&] { list.update(upload(stream, scene.atoms), scene.cell); }, words);
      check_throws<InvalidInput>([&] { list.update({{upload(stream, scene.atoms)}, cell.view()}); }, words);
      BOOST_TEST(
          (sorted(read_pairs(stream, list.update(upload(stream, good.atoms), good.cell))) == brute_force(good, 1)));
    };
    refused([](Scene& scene) { scene.atoms[31].y = scene.atoms[40].x = NAN; },
            "atom 31 has a coordinate that is not finite");
    refused([](Scene& scene) { scene.atoms[7].z = -HUGE_VAL; }, "atom 7 has a coordinate that is not finite");
    refused([](Scene& scene) { scene.atoms[9].x = 3e12; }, "atom 9 lies too far");
    refused([](Scene& scene) { scene.atoms[0].x += 3000; },
            "atom 0 has a shift too large to represent in the compact layout");
    refused([](Scene& scene) { scene.cell.vectors[2] = {}; }, "singular cell");
    refused([](Scene& scene) { scene.cell.vectors[1] = 2.0 * scene.cell.vectors[0]; }, "singular cell");
    refused([](Scene& scene) { scene.cell = Cell::orthorhombic({1e-3, 1e-3, 1e-3}); }, "cannot fit in memory");
    refused([](Scene& scene) { scene.cell.vectors[0].x = 1e-3; }, "shifts too large to represent");
  }
}

BOOST_AUTO_TEST_CASE(a_list_that_ran_out_of_memory_serves_the_next_input) {
  Device small = device();
  small.memory_bytes = 3 << 20;  // a limit on the host's platforms only
  SceneMaker make{4};
  Scene crowd = make.cube(600, 0.5);
  const Scene sparse = make.cube(600, 9);
  crowd.cell = sparse.cell;
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix}) {
    Stream stream{small};
    NeighborList<double> list{stream, {.cutoff = 1, .layout = layout}};
    if (emulated() || small.platform == Platform::cpu) {
      check_throws<OutOfMemory>([&] { list.update(upload(stream, crowd.atoms), crowd.cell); }, "asked for");
    }
    BOOST_TEST(
        (sorted(read_pairs(stream, list.update(upload(stream, sparse.atoms), sparse.cell))) == brute_force(sparse, 1)));
  }
}

BOOST_AUTO_TEST_CASE(bad_batches_name_the_system) {
  Stream stream{device()};
  const Scene scene = SceneMaker{3}.cube(20, 3);
  const auto positions = upload(stream, scene.atoms);
  const auto cells = upload(stream, std::vector<Cell>(3, scene.cell));
  NeighborList<double> list{stream, {.type_cutoffs = {1, 1, 1, 1}}};
  const auto refused = [&](const std::vector<int>& offsets, int last_type, std::string_view words) {
    std::vector<int> types(20);
    types.back() = last_type;
    check_throws<InvalidInput>(
        [&] { list.update({{positions, upload(stream, offsets), upload(stream, types)}, cells.view()}); }, words);
  };
  refused({0, 9, 5, 20}, 0, "system 1 has invalid offsets");
  refused({0, 5, 9, 1 << 30}, 0, "system 2 has invalid offsets");
  refused({1, 5, 9, 20}, 0, "system 0 has invalid offsets");
  refused({0, 5, 20}, 0, "3 offsets");
  refused({0, 5, 9, 20}, 2, "atom 19 has a type");
}
