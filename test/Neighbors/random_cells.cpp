// Seeded random geometry against brute force.
#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(cells_of_any_shape_size_and_unit) {
  SceneMaker make{1};
  for (int trial = 0; trial < (emulated() ? 40 : 200); ++trial) {
    const double unit = std::array{1.0, 1e-10, 3e12}[trial % 3];
    const double cutoffs_across = std::array{0.5, 1.3, 2.5, 5.0, 9.0}[trial % 5];
    const int atoms = 1 + make.below(static_cast<int>(std::min(12 * std::pow(cutoffs_across, 3) + 2, 400.0)));
    const Scene scene = make.any(atoms, cutoffs_across * unit, std::array{0, 2, 150, 5000}[make.below(4)]);
    const Pairs expected = brute_force(scene, unit);
    BOOST_TEST_CONTEXT("trial " << trial) {
      BOOST_TEST((sorted(search<float>(scene, {.cutoff = unit, .vectors = true})) == expected));
      BOOST_TEST((sorted(search<double>(scene, {.cutoff = unit, .half = true, .layout = ListLayout::matrix})) ==
                  half_of(expected)));
      // Sorted rows come from bins, however few the atoms.
      BOOST_TEST((search<float>(scene, {.cutoff = unit, .order = RowOrder::by_index}) == expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(systems_on_both_sides_of_the_size_that_gets_bins) {
  SceneMaker make{5};
  for (const int atoms : emulated() ? std::array{250, 260, 420} : std::array{2047, 2048, 3001}) {
    for (const int spread : {0, 300}) {
      const Scene scene = make.any(atoms, 0.7 * std::cbrt(atoms), spread);
      const Pairs expected = brute_force(scene, 1.3);
      BOOST_TEST_CONTEXT(atoms << " atoms, spread " << spread) {
        BOOST_TEST((sorted(search<float>(scene, {.cutoff = 1.3, .layout = ListLayout::matrix})) == expected));
        BOOST_TEST((sorted(search(scene, {.cutoff = 1.3, .half = true, .distances = true})) == half_of(expected)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(clusters_in_vacuum_of_any_size) {
  SceneMaker make{2};
  for (const double edge : {60.0, 512.0, 1e4, 1e7, 1e12}) {
    for (const int periodic_axes : {0, 2, 3}) {
      Scene scene{{{{{edge, 0, 0}, {0.3 * edge, edge, 0}, {0, -0.4 * edge, edge}}},
                   {periodic_axes > 0, periodic_axes > 1, periodic_axes > 2}},
                  {}};
      // One cluster lies across the corner, and some a whole number of the open axes' periods apart.
      for (const double x : {0.0, 256.0, 512.2, -1024.6, std::min(edge / 3, 1e9)}) {
        for (int atom = 0; atom < 70; ++atom) scene.atoms.push_back(Vec3d{x, 0, x} + make.point(-1.2, 1.2));
      }
      const Pairs expected = brute_force(scene, 1);
      BOOST_TEST_CONTEXT("edge " << edge << ", periodic axes " << periodic_axes) {
        BOOST_TEST((sorted(search(scene, {.cutoff = 1})) == expected));
        BOOST_TEST((search(scene, {.cutoff = 1, .order = RowOrder::by_index}) == expected));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sheet_a_wire_and_a_bulk_of_many_atoms) {
  SceneMaker make{3};
  const double size = emulated() ? 1 : 2;
  for (const Vec3d extent :
       {Vec3d{0.1, 20 * size, 20 * size}, Vec3d{300 * size * size, 1, 1}, Vec3d{5 * size, 5 * size, 6}}) {
    Scene scene{Cell::orthorhombic(extent), {}};
    scene.cell.periodic = {extent.z == 6, extent.z == 6, true};
    for (int atom = 0; atom < 1500 * size * size; ++atom) {
      scene.atoms.push_back({make.uniform(0, extent.x), make.uniform(0, extent.y), make.uniform(0, extent.z)});
    }
    BOOST_TEST((search(scene, {.cutoff = 1, .layout = ListLayout::matrix, .order = RowOrder::by_index}) ==
                brute_force(scene, 1)));
  }
}

BOOST_AUTO_TEST_CASE(atoms_half_a_cell_apart_at_cutoffs_around_half_a_cell) {
  Scene scene{Cell::orthorhombic({4, 4, 4}), {}};
  for (int site = 0; site < 64; ++site) scene.atoms.push_back(Vec3i{site % 4, site / 4 % 4, site / 16}.as<double>());
  for (const double cutoff : {2 - 1e-5, 2 - 1e-9, 2.0, 2 + 1e-9, 2 + 1e-5, 4.0, 4 + 1e-9})
    BOOST_TEST((sorted(search<float>(scene, {.cutoff = cutoff})) == brute_force(scene, cutoff)), "cutoff " << cutoff);
}

BOOST_AUTO_TEST_CASE(pairs_within_rounding_of_the_cutoff) {
  SceneMaker make{4};
  // The smaller scenes stay without bins on the emulator too.
  for (const int atoms : {150, 120}) {
    for (const double closeness : {1e-7, 1e-12, 1e-16}) {
      Scene scene = make.any(atoms, 40, 3);
      for (int atom = 0; atom < atoms; ++atom) {
        const Vec3d direction = make.point(-1, 1);
        const Vec3d image = scene.cell.periodic[0] ? scene.cell.vectors[0] : Vec3d{};
        scene.atoms.push_back(scene.atoms[atom] +
                              2.5 * (1 + (atom % 2 == 0 ? closeness : -closeness)) / length(direction) * direction +
                              image);
      }
      const Pairs found = sorted(search(scene, {.cutoff = 2.5}));
      Pairs mirrored;
      for (const auto [i, j, x, y, z] : found) mirrored.push_back({j, i, -x, -y, -z});
      BOOST_TEST((sorted(mirrored) == found));
      BOOST_TEST((search(scene, {.cutoff = 2.5, .order = RowOrder::by_index}) == found));
      if (closeness > 1e-13) BOOST_TEST((found == brute_force(scene, 2.5)));
    }
  }
}
