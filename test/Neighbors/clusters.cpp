// The cluster list against brute force.
#include <lanewise/Neighbors/cluster_list.hpp>

#include "Neighbors/pairs.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Each pair as the half list has it, with shifts that refer to the positions as given.
Pairs cluster_pairs(const Scene& scene, double reach, const std::vector<std::array<int, 2>>& exclusions) {
  Stream stream{device()};
  const auto atoms = static_cast<int>(scene.atoms.size());
  const Buffer<Vec3d> positions = upload(stream, scene.atoms);
  Buffer<VerletStatus> status = upload(stream, std::vector<VerletStatus>(1));
  ClusterList list{stream, scene.cell, reach, atoms, exclusions};
  list.sort(stream, positions, status.data());
  list.search(stream, status.data());
  list.reserve(stream, download(stream, status).front().needed_capacity);
  zero(stream, status);
  list.search(stream, status.data());
  BOOST_TEST_REQUIRE(download(stream, status).front().usable());

  const ClusterView view = list.view();
  const ClusterFrame frame = download(stream, std::span(view.frame, 1)).front();
  const auto order = download(stream, std::span(list.order(), atoms));
  const auto tiles = download(stream, std::span(view.tiles, frame.tiles));
  const Mat3<double> reciprocal = scene.cell.fully_periodic() ? detail::reciprocal_vectors(scene.cell) : Mat3<double>{};
  const auto wrap_of = [&](int atom) {
    return frame.grid.cell.combine(frame.grid.locate(scene.atoms[atom]).wrap.as<double>());
  };
  Pairs pairs;
  for (std::size_t number = 0; number < tiles.size(); ++number) {
    const auto entries = download(stream, std::span(view.entries + number * ClusterTile::capacity, tiles[number].size));
    const auto images = download(stream, std::span(view.images + number * ClusterTile::capacity, tiles[number].size));
    for (std::size_t place = 0; place < entries.size(); ++place) {
      for (int member = 0; member < cluster_size; ++member) {
        if (!entries[place].meets(member)) continue;
        const int i = order.at(tiles[number].cluster * cluster_size + member);
        const int j = order.at(entries[place].atom());
        const Vec3d cells = reciprocal.project(frame.shift<double>(images[place]) - wrap_of(j) + wrap_of(i));
        const Vec3i shift = Vec3d{std::round(cells.x), std::round(cells.y), std::round(cells.z)}.as<int>();
        pairs.push_back(std::min(Pair{i, j, shift.x, shift.y, shift.z}, Pair{j, i, -shift.x, -shift.y, -shift.z},
                                 [](const Pair& a, const Pair& b) { return a[0] != b[0] ? a[0] < b[0] : a > b; }));
      }
    }
  }
  return sorted(pairs);
}

}  // namespace

BOOST_AUTO_TEST_CASE(clusters_hold_each_pair_once_unless_it_is_excluded) {
  SceneMaker make{11};
  for (int trial = 0; trial < (emulated() ? 6 : 24); ++trial) {
    const double edge = std::array{1.2, 2.1, 4.5}[trial % 3];
    const auto lean = [&] { return trial % 2 * edge * make.uniform(-0.45, 0.45); };
    Scene scene{{{{{edge, 0, 0}, {lean(), 1.1 * edge, 0}, {lean(), lean(), 1.2 * edge}}}, {true, true, true}}, {}};
    if (trial % 6 == 5) scene.cell = {};
    std::vector<std::array<int, 2>> exclusions;
    for (int atom = 0, atoms = 3 + make.below(static_cast<int>(60 * edge * edge)); atom < atoms; ++atom) {
      const bool bonded = atom % 5 != 0;
      scene.atoms.push_back(bonded ? scene.atoms.back() + make.point(-0.3, 0.3) : make.point(-edge, 2 * edge));
      if (bonded) exclusions.push_back({atom, atom - 1});
      if (atom % 7 == 6) exclusions.push_back({make.below(atom - 1), atom});
    }
    const auto wanted = [&](double reach) {
      return filtered(half_of(brute_force(scene, reach)), [&](const Pair& pair) {
        return pair != Pair{pair[0], pair[1], 0, 0, 0} ||
               std::none_of(exclusions.begin(), exclusions.end(), [&](std::array<int, 2> excluded) {
                 return std::minmax(excluded[0], excluded[1]) == std::minmax(pair[0], pair[1]);
               });
      });
    };
    const Pairs found = cluster_pairs(scene, 1, exclusions);
    const Pairs within = wanted(1);
    const Pairs allowed = wanted(1.002);
    BOOST_TEST(std::includes(found.begin(), found.end(), within.begin(), within.end()),
               "trial " << trial << " lacks a pair");
    BOOST_TEST(std::includes(allowed.begin(), allowed.end(), found.begin(), found.end()),
               "trial " << trial << " has a pair too many");
  }
}

BOOST_AUTO_TEST_CASE(clusters_refuse_a_cell_far_smaller_than_their_reach) {
  Stream stream{device()};
  check_throws<InvalidInput>([&] { ClusterList(stream, Cell::orthorhombic({1, 1, 1}), 3, 8, {}); }, "too small");
}
