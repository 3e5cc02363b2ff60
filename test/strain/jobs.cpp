#include "strain/jobs.hpp"

#include <lanewise/Neighbors/neighbor_list.hpp>
#include <lanewise/Sorting/sort.hpp>

#include "Dynamics/molecular_system.hpp"
#include "Dynamics/reference.hpp"
#include "Neighbors/pairs.hpp"

namespace lanewise::test {
namespace {

using Results = std::vector<double>;

template <class T>
void append(Results& results, const std::vector<T>& numbers) {
  results.insert(results.end(), numbers.begin(), numbers.end());
}

void append(Results& results, const std::vector<Vec3d>& vectors) {
  for (const Vec3d vector : vectors) results.insert(results.end(), {vector.x, vector.y, vector.z});
}

Results sorts(Stream& stream, const Attempt& attempt) {
  Results results;
  std::mt19937 random{1};
  for (const int size : {3001, 12'345, 200'003, 2'200'001}) {
    std::vector<unsigned> host(size);
    for (unsigned& key : host) key = random() % 100'000;
    Buffer<unsigned> keys;
    Buffer<unsigned> values;
    Buffer<int> offsets;
    attempt([&] {
      keys = upload(stream, host);
      values = upload(stream, host);
      offsets = upload(stream, std::vector{0, 9, 500, size / 2, size});
    });
    attempt([&] { segmented_sort(stream, keys, Segments::offsets(offsets), {.direction = Direction::descending}); });
    // So few bits send the longest array to the vendor's sort.
    attempt([&] { sort_pairs(stream, keys, values, {.stable = true, .end_bit = 16}); });
    attempt([&] { sort_pairs(stream, keys, values, {.stable = true}); });
    append(results, download(stream, values));
  }
  return results;
}

/// One list meets more atoms, and then denser ones.
Results lists(Stream& stream, const Attempt& attempt, const NeighborOptions& options) {
  Results results;
  std::optional<NeighborList<float>> list;
  attempt([&] { list.emplace(stream, options); });
  SceneMaker maker{2};
  for (const Scene& scene : {maker.cube(300, 12), maker.cube(6001, 35), maker.cube(6001, 24)}) {
    Buffer<Vec3<float>> atoms;
    NeighborView<float> view{};
    attempt([&] { atoms = upload_as<float>(stream, scene.atoms); });
    attempt([&] { view = list->update(atoms, scene.cell); });
    append(results, download(stream, std::span(view.counts, view.rows)));
    append(results, download(stream, std::span(view.neighbors, view.entries)));
  }
  return results;
}

template <class Start, class Forces>
Results trajectory(Stream& stream, const Attempt& attempt, const Start& start, const Forces& forces,
                   const SimulationOptions& options, int steps) {
  std::optional<Simulation> simulation;
  attempt([&] { simulation.emplace(stream, start, forces, options); });
  SimulationState first;
  attempt([&] { first = simulation->save(); });
  attempt([&] { simulation->advance(steps - simulation->step()); });
  Results results;
  attempt([&] { append(results, simulation->forces()); });
  attempt([&] { simulation->restore(first); });
  attempt([&] { simulation->advance(10 - simulation->step()); });
  attempt([&] { append(results, simulation->velocities()); });
  return results;
}

Results collapsing_cloud(Stream& stream, const Attempt& attempt) {
  System system = make_lattice(Lattice::simple_cubic, {9, 9, 9}, 0.02);
  system.cell = {};
  for (const Vec3d position : system.positions) system.velocities.push_back(-0.5 * position);
  return trajectory(stream, attempt, system, LennardJones{.species = {{0.4, 0.01}}, .cutoff = 3.2}, {.time_step = 0.02},
                    75);
}

Results squeezed_molecules(Stream& stream, const Attempt& attempt) {
  MolecularSystem system = molecular_system(6, true);
  draw_velocities(system.start, system.field.topology, 300, 1);
  return trajectory(stream, attempt, system.start, system.field,
                    {.time_step = 1, .thermostat = Langevin{300, 0.05}, .barostat = Barostat{20'000, 2}}, 120);
}

}  // namespace

std::vector<Job> strain_jobs() {
  const auto lists_with = [](const NeighborOptions& options) {
    return [options](Stream& stream, const Attempt& attempt) { return lists(stream, attempt, options); };
  };
  return {
      {"sorts", sorts},
      {"pairs", lists_with({.cutoff = 4, .layout = ListLayout::pairs, .order = RowOrder::by_index, .vectors = true})},
      {"matrix", lists_with({.cutoff = 3.5, .skin = 0.5, .layout = ListLayout::compact, .order = RowOrder::by_index})},
      {"rows", lists_with({.cutoff = 3.5, .skin = 0.5, .order = RowOrder::by_index})},
      {"nearest", lists_with({.cutoff = 4, .nearest = 7, .distances = true})},
      {"atoms", collapsing_cloud},
      {"molecules", squeezed_molecules}};
}

}  // namespace lanewise::test
