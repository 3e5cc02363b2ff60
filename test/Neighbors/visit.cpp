// A user's own kernel reads the list, in the same graph as its update.
#include "Neighbors/pairs.hpp"
#include "support/kernels.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

struct SumNeighbors {
  static constexpr int sharers = 4;
  NeighborView<float> list;
  int* sums;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t thread) const {
    const auto atom = static_cast<int>(thread / sharers);
    int sum = 0;
    list.for_each_neighbor(
        atom, [&](const Neighbor<float>& neighbor) { sum += neighbor.index + dot(neighbor.shift, {1000, 2000, 4000}); },
        static_cast<int>(thread % sharers), sharers);
    atomic_add(&sums[atom], sum);
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_kernel_visits_each_neighbour_once_in_every_layout) {
  const Scene scene = SceneMaker{1}.cube(300, 4);
  std::vector<int> expected(300);
  for (const auto [i, j, x, y, z] : brute_force(scene, 1.1)) expected[i] += j + 1000 * x + 2000 * y + 4000 * z;
  Stream stream{device()};
  const auto positions = upload_as<float>(stream, scene.atoms);
  Buffer<int> sums{stream, 300};
  for (const ListLayout layout : {ListLayout::rows, ListLayout::pairs, ListLayout::matrix, ListLayout::compact}) {
    NeighborList<float> list{stream, {.cutoff = 1.1, .layout = layout}};
    list.update(positions, scene.cell);
    const Graph graph = stream.capture([&] {
      zero(stream, sums);
      for_each<compiled_platform>(stream, 300 * SumNeighbors::sharers,
                                  SumNeighbors{list.enqueue({{positions}, scene.cell}), sums.data()});
    });
    graph.replay();
    list.result();
    BOOST_TEST(download(stream, sums) == expected);
  }
}
