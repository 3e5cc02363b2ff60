// The manual's host examples. Their headers come first, so that an example's own includes do nothing in a function.
#include <cmath>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/prmtop.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>
#include <lanewise/Sorting/sort.hpp>

#include "support/support.hpp"

using namespace lanewise;

#include "dispatch.inc"

namespace {

using Ints = std::vector<int>;
using Floats = std::vector<float>;

struct OnDevice {
  Stream stream{test::device()};

  template <class T>
  std::vector<T> fetch(const T* data, std::int64_t size) {
    return download(stream, std::span(data, size));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(manual, OnDevice)

BOOST_AUTO_TEST_CASE(a_graph) {
#include "graph.inc"
  BOOST_TEST(moved == (Ints{1, 2, 3}));
  BOOST_TEST(download(stream, front) == Ints(3));
}

BOOST_AUTO_TEST_CASE(a_kernel_written_once_behind_gates) {
#include "gates.inc"
  BOOST_TEST(download(stream, data) == (Floats{3, 6}));
}

BOOST_AUTO_TEST_CASE(whole_arrays) {
#include "sort.inc"
  BOOST_TEST(download(stream, order) == (Ints{1, 0, 3, 2}));
  BOOST_TEST(download(stream, energies) == (Floats{7, 2.5, 2.5, -1}));
  BOOST_TEST(download(stream, atoms) == (Ints{12, 10, 13, 11}));
}

BOOST_AUTO_TEST_CASE(segments) {
#include "segments.inc"
  BOOST_TEST(download(stream, keys) == (Ints{1, 2, 3, 8, 9, 5, 4}));
}

BOOST_AUTO_TEST_CASE(neighbour_lists) {
#include "list.inc"
  BOOST_TEST(i == (Ints{0, 0, 1, 2}));
  BOOST_TEST(j == (Ints{1, 2, 0, 0}));
  BOOST_TEST((fetch(view.shifts, view.entries) == std::vector<Vec3i>{{-1, 0, 0}, {}, {1, 0, 0}, {}}));

#include "nearest.inc"
  BOOST_TEST(fetch(two.neighbors, two.entries) == (Ints{1, 2, 0, 2, 0, 1, -1, -1}));
  BOOST_TEST(fetch(two.distances, two.entries) == (Floats{1, 2, 1, 3, 2, 3, 0, 0}));

#include "batch.inc"
  BOOST_TEST(fetch(both.counts, both.rows) == (Ints{1, 1, 0, 0}));

#include "filters.inc"
  BOOST_TEST(fetch(kept.counts, kept.rows) == (Ints{1, 1, 0, 0}));
  BOOST_TEST(fetch(kept.neighbors, kept.entries) == (Ints{1, 2}));
  BOOST_TEST(found.rows == 1);
  BOOST_TEST(fetch(found.neighbors, found.entries) == Ints{3});
}

BOOST_AUTO_TEST_CASE(a_graph_that_overflows) {
  constexpr int atoms = 30;
  const auto chain = [](float spacing) {
    std::vector<Vec3f> chained(atoms);
    for (int atom = 0; atom < atoms; ++atom) chained[atom].x = spacing * atom;
    return chained;
  };
  const Cell cell = Cell::orthorhombic({2 * atoms, 10, 10});
  Buffer<Vec3f> positions = upload(stream, chain(2));
#include "overflow.inc"
  const NeighborView<float> loose = replay_and_check();
  BOOST_TEST(fetch(loose.counts, atoms) == Ints(atoms, 2));
  BOOST_TEST(loose.stride < atoms - 1);
  BOOST_TEST(list.searches() == 1);

  const std::vector<Vec3f> crowded = chain(0.05F);
  lanewise::copy(stream, crowded, positions);
  BOOST_TEST(fetch(replay_and_check().counts, atoms) == Ints(atoms, atoms - 1));
}

BOOST_AUTO_TEST_CASE(a_simulation) {
#include "simulation.inc"
  const auto energy = [](const Observables& now) { return (now.potential_energy + now.kinetic_energy) / 256; };
  BOOST_TEST(positions.size() == 256U);
  BOOST_TEST(before.temperature == 1.44, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(after.temperature < 1);
  BOOST_TEST(std::abs(energy(after) - energy(before)) < 2e-3);
}

BOOST_AUTO_TEST_CASE(a_molecular_simulation, *boost::unit_test::precondition(test::on_real_device)) {
  const std::filesystem::path examples = test::source_dir() / "examples";
#include "molecules.inc"
  BOOST_TEST(relaxed.total() < strained);
  BOOST_TEST(simulation.step() == 25);
}

BOOST_AUTO_TEST_SUITE_END()
