// The manual's kernel that reads a neighbour list. It runs on the CPU too.
#include <lanewise/Neighbors/neighbor_list.hpp>

#include "support/kernels.hpp"

using namespace lanewise;

namespace {
#include "visit.inc"
}  // namespace

BOOST_AUTO_TEST_CASE(a_kernel_visits_the_neighbours) {
  Stream stream{test::device()};
  const auto positions = upload(stream, std::vector<Vec3f>{{0.5, 0, 0}, {9.5, 0, 0}, {2.5, 0, 0}, {5, 5, 5}});
  NeighborList<float> list{stream, {.cutoff = 2.5, .distances = true}};
  const NeighborView<float> view = list.update(positions, Cell::orthorhombic({10, 10, 10}));
  Buffer<float> sums{stream, 4};
  for_each<compiled_platform>(stream, view.rows, SumInverseDistances{view, sums.data()});
  BOOST_TEST(download(stream, sums) == (std::vector<float>{1.5, 1, 0.5, 0}));
}
