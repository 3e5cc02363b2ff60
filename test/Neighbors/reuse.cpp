// One list through many updates: growth, the skin, and graphs.
#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

bool holds_all_within(const Pairs& listed, const Scene& scene, double cutoff) {
  const Pairs needed = brute_force(scene, cutoff);
  const Pairs found = sorted(listed);
  return std::includes(found.begin(), found.end(), needed.begin(), needed.end());
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_list_follows_systems_of_any_size_and_density) {
  SceneMaker make{1};
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix, ListLayout::compact}) {
    for (const double skin : {0.0, 0.25}) {
      Stream stream{device()};
      NeighborList<double> list{stream, {.cutoff = 1 - skin, .skin = skin, .layout = layout}};
      BOOST_TEST(read_pairs(stream, list.result()).empty());
      for (const auto& [atoms, edge] :
           {std::pair{60, 30.0}, {60, 1.5}, {60, 3.0}, {0, 1.0}, {200, 4.0}, {150, 2.0}, {150, 9.0}, {1, 0.4}}) {
        const Scene scene = make.cube(atoms, edge);
        BOOST_TEST(
            (sorted(read_pairs(stream, list.update(upload(stream, scene.atoms), scene.cell))) == brute_force(scene, 1)),
            atoms << " atoms, edge " << edge);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(renewed_arrays_leave_earlier_results_alone) {
  SceneMaker make{5};
  for (const ListLayout layout : {ListLayout::pairs, ListLayout::matrix}) {
    Stream stream{device()};
    std::vector<std::shared_ptr<std::byte>> kept;
    NeighborList<double> list{stream, {.cutoff = 1, .layout = layout}, [&](std::size_t bytes) {
                                return kept.emplace_back(stream.queue().allocate(bytes));
                              }};
    std::vector<std::pair<Scene, NeighborView<double>>> results;
    for (const auto& [atoms, edge] : {std::pair{60, 1.5}, {60, 1.5}, {60, 5.0}, {0, 1.0}, {90, 3.0}}) {
      const Scene scene = make.cube(atoms, edge);
      results.emplace_back(scene, list.update(upload(stream, scene.atoms), scene.cell));
      list.renew_arrays();
    }
    for (const auto& [scene, view] : results) BOOST_TEST((sorted(read_pairs(stream, view)) == brute_force(scene, 1)));
  }
}

BOOST_AUTO_TEST_CASE(a_graph_keeps_the_list_right_while_atoms_move_and_the_cell_deforms) {
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix}) {
    SceneMaker make{2};
    Scene scene = make.cube(120, 3.5);
    for (Vec3d& atom : scene.atoms) atom += (make.below(9) - 4.0) * scene.cell.vectors[0];
    Stream stream{device()};
    auto positions = upload(stream, scene.atoms);
    auto cell = upload(stream, std::span{&scene.cell, 1});
    const NeighborInput<double> input{{positions}, std::as_const(cell).view()};
    NeighborList<double> list{
        stream, {.cutoff = 1, .skin = 0.3, .layout = layout, .shifts = false, .vectors = true, .distances = true}};
    list.update(input);
    const Graph graph = stream.capture([&] { list.enqueue(input); });
    const std::size_t bytes = stream.allocated_bytes();
    constexpr int steps = 40;
    for (int step = 0; step < steps; ++step) {
      // The atoms diffuse at first; then they only follow the cell, which is squeezed along x and sheared.
      const auto deform = [&](Vec3d& vector) {
        vector = {0.98 * vector.x + 0.01 * vector.y, 1.025 * vector.y, vector.z};
      };
      for (Vec3d& atom : scene.atoms) step < steps / 2 ? void(atom += make.point(-0.03, 0.03)) : deform(atom);
      if (step >= steps / 2) std::for_each(scene.cell.vectors.begin(), scene.cell.vectors.end(), deform);
      lanewise::copy(stream, scene.atoms, positions);
      lanewise::copy(stream, std::span{&scene.cell, 1}, cell);
      graph.replay();
      BOOST_TEST(holds_all_within(read_pairs(stream, list.result(), &scene), scene, 1), "step " << step);
    }
    BOOST_TEST((list.searches() > 4 && list.searches() < steps / 3));
    BOOST_TEST(stream.allocated_bytes() == bytes);
  }
}

BOOST_AUTO_TEST_CASE(only_a_change_that_matters_brings_a_search) {
  Scene scene{Cell::orthorhombic({10, 10, 10}), {{0.3, 5, 5}, {8.7, 5, 5}}};
  Stream stream{device()};
  NeighborList<double> list{stream, {.cutoff = 1, .skin = 0.5}};
  const auto update = [&] {
    const std::size_t pairs = read_pairs(stream, list.update(upload(stream, scene.atoms), scene.cell)).size();
    return std::pair<std::size_t, std::int64_t>{pairs, list.searches()};
  };
  BOOST_TEST((update() == std::pair<std::size_t, std::int64_t>{0, 1}));
  scene.atoms[0].x -= 0.24;
  scene.atoms[1].x += 0.24;
  BOOST_TEST((update() == std::pair<std::size_t, std::int64_t>{0, 1}));
  scene.cell.vectors[0].x = 9.8;  // the atoms stay, and their images come closer
  BOOST_TEST((update() == std::pair<std::size_t, std::int64_t>{2, 2}));
  scene.cell.periodic[0] = false;
  BOOST_TEST((update() == std::pair<std::size_t, std::int64_t>{0, 3}));
}

BOOST_AUTO_TEST_CASE(a_view_of_a_list_that_never_had_pairs_stays_in_bounds_when_it_overflows) {
  const Cell cell = Cell::orthorhombic({9, 9, 9});
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix}) {
    Stream stream{device()};
    NeighborList<double> list{stream, {.cutoff = 1, .layout = layout}};
    list.update(upload(stream, std::vector<Vec3d>{{1, 1, 1}, {5, 5, 5}}), cell);
    const auto close = upload(stream, std::vector<Vec3d>{{1, 1, 1}, {1, 1, 1.5}});
    NeighborView<double> view = list.enqueue({{close}, cell});
    const auto counts = download(stream, std::span{view.counts, 2});
    const auto offsets = download(stream, std::span(view.offsets, view.offsets != nullptr ? 3 : 0));
    view.counts = counts.data();
    if (view.offsets != nullptr) view.offsets = offsets.data();
    BOOST_TEST(view.row_size(0) == 0);
    check_throws<ListOverflow>([&] { list.result(); }, "outgrew");
  }
}

BOOST_AUTO_TEST_CASE(an_overflow_in_a_graph_is_reported_even_if_a_later_replay_fits) {
  SceneMaker make{3};
  const Scene sparse = make.cube(100, 8);
  Scene dense = make.cube(100, 1.5);
  dense.cell = sparse.cell;
  for (const ListLayout layout : {ListLayout::rows, ListLayout::matrix}) {
    Stream stream{device()};
    auto positions = upload(stream, sparse.atoms);
    const NeighborInput<double> input{{positions}, sparse.cell};
    NeighborList<double> list{stream, {.cutoff = 1, .layout = layout}};
    list.update(input);
    const auto replay_on = [&](std::initializer_list<const Scene*> scenes) {
      const Graph graph = stream.capture([&] { list.enqueue(input); });
      for (const Scene* scene : scenes) {
        lanewise::copy(stream, scene->atoms, positions);
        graph.replay();
      }
      return sorted(read_pairs(stream, list.result()));
    };
    check_throws<ListOverflow>([&] { replay_on({&dense, &sparse}); }, "capture and run again");
    BOOST_TEST((replay_on({&dense}) == brute_force(dense, 1)));
    BOOST_TEST((replay_on({&sparse}) == brute_force(sparse, 1)));
  }
}
