#include "neighbor_scenes.hpp"

#include <algorithm>
#include <cstdlib>
#include <numbers>
#include <random>
#include <sstream>

#include <zlib.h>

#include "bench.hpp"

namespace lanewise::bench {
namespace {

constexpr double density = 0.1;

Vec3d uniform(std::uint64_t seed, std::int64_t atom) {
  const auto on = [&](int axis) { return static_cast<double>(mix(mix(seed) + 3 * atom + axis) >> 11) * 0x1p-53; };
  return {on(0), on(1), on(2)};
}

std::vector<Vec3d> filled(const Cell& cell, std::int64_t atoms, std::uint64_t seed) {
  std::vector<Vec3d> positions(atoms);
  for (std::int64_t atom = 0; atom < atoms; ++atom)
    positions[atom] = Mat3<double>{cell.vectors[0], cell.vectors[1], cell.vectors[2]}.combine(uniform(seed, atom));
  return positions;
}

Cell box(Vec3d edges) { return Cell::orthorhombic(edges.as<float>().as<double>()); }

Cell cube(double volume) { return box(std::cbrt(volume) * Vec3d{1, 1, 1}); }

Scene shuffled(const Cell& cell, std::vector<Vec3d> positions, std::uint64_t seed) {
  std::shuffle(positions.begin(), positions.end(), std::mt19937_64{seed});
  return Scene{}.add(cell, positions);
}

/// A size from `fewest` to `most`, uniform in its logarithm, but no more than `left`.
std::int64_t any_size(double fraction, int fewest, int most, std::int64_t left) {
  return std::min<std::int64_t>(std::llround(fewest * std::pow(1.0 * most / fewest, fraction)), left);
}

}  // namespace

Scene& Scene::add(const Cell& cell, const std::vector<Vec3d>& atoms) {
  cells.push_back(cell);
  for (const Vec3d position : atoms) positions.push_back(position.as<float>().as<double>());
  offsets.push_back(static_cast<int>(positions.size()));
  return *this;
}

Scene gas(std::int64_t atoms, std::uint64_t seed, int systems) {
  const std::int64_t each = atoms / systems;
  const Cell cell = cube(static_cast<double>(each) / density);
  Scene scene;
  for (int system = 0; system < systems; ++system) scene.add(cell, filled(cell, each, seed + system));
  return scene;
}

Scene slab(std::int64_t atoms, std::uint64_t seed) {
  constexpr double thickness = 30;
  const double edge = std::sqrt(static_cast<double>(atoms) / density / thickness);
  Cell cell = box({edge, edge, thickness});
  cell.periodic[2] = false;
  return Scene{}.add(cell, filled(cell, atoms, seed));
}

Scene cluster(std::int64_t atoms, std::uint64_t seed) { return Scene{}.add({}, gas(atoms, seed).positions); }

Scene crystal(std::int64_t atoms, std::uint64_t seed) {
  const int side = static_cast<int>(std::lround(std::cbrt(atoms)));
  const double half_edge = std::cbrt(4 / density) / 2;
  const Mat3<double> primitive{{0, half_edge, half_edge}, {half_edge, 0, half_edge}, {half_edge, half_edge, 0}};
  std::vector<Vec3d> positions(std::size_t{1} * side * side * side);
  for (int atom = 0; atom < side * side * side; ++atom) {
    positions[atom] = primitive.combine(Vec3i{atom % side, atom / side % side, atom / side / side}.as<double>()) +
                      0.2 * uniform(seed, atom);
  }
  return shuffled({{1.0 * side * primitive.x, 1.0 * side * primitive.y, 1.0 * side * primitive.z}, {true, true, true}},
                  positions, seed);
}

Scene dilute(std::int64_t atoms, std::uint64_t seed) {
  const Cell cell = cube(50 * static_cast<double>(atoms) / density);
  return Scene{}.add(cell, filled(cell, atoms, seed));
}

Scene droplets(std::int64_t atoms, std::uint64_t seed) {
  const Cell cell = cube(100 * static_cast<double>(atoms) / density);
  std::vector<Vec3d> positions;
  for (std::uint64_t drop = mix(seed); std::ssize(positions) < atoms; drop += 2) {
    const std::int64_t size = any_size(uniform(drop, 0).x, 10, 10'000, atoms - std::ssize(positions));
    const double radius = std::cbrt(static_cast<double>(size) / density / (4 * std::numbers::pi / 3));
    const Vec3d centre = cell.vectors[0].x * uniform(drop, 1);
    for (std::int64_t trial = 0, placed = 0; placed < size; ++trial) {
      const Vec3d offset = 2.0 * uniform(drop + 1, trial) - Vec3d{1, 1, 1};
      if (length(offset) > 1) continue;
      positions.push_back(centre + radius * offset);
      ++placed;
    }
  }
  return shuffled(cell, positions, seed);
}

Scene mixed_batch(std::int64_t atoms, std::uint64_t seed, int fewest, int most, double open_share) {
  Scene scene;
  for (std::uint64_t system = mix(seed); std::ssize(scene.positions) < atoms; system += 2) {
    const Vec3d choice = uniform(system, 0);
    const std::int64_t size = any_size(choice.x, fewest, most, atoms - std::ssize(scene.positions));
    Cell cell = cube(static_cast<double>(size) / density);
    const Vec3d tilt = cell.vectors[0].x * (uniform(system, 1) - Vec3d{0.5, 0.5, 0.5});
    cell.vectors[1].x = tilt.x;
    cell.vectors[2] += Vec3d{tilt.y, tilt.z, 0};
    scene.add(choice.y < open_share ? Cell{} : cell, filled(cell, size, system + 1));
  }
  return scene;
}

std::optional<Scene> protein(std::uint64_t seed) {
  const char* folder = std::getenv("LANEWISE_REFERENCE_DATA");
  gzFile file = folder != nullptr ? gzopen((std::string{folder} + "/amber/dhfr_jac.inpcrd.gz").c_str(), "rb") : nullptr;
  if (file == nullptr) return std::nullopt;
  std::string text(1 << 22, ' ');
  text.resize(std::max(gzread(file, text.data(), text.size()), 0));
  gzclose(file);
  std::istringstream numbers{text.substr(text.find('\n') + 1)};
  std::size_t atoms = 0;
  double time = 0;
  numbers >> atoms >> time;
  std::vector<Vec3d> triples;  // positions, velocities, the box's edges and its angles
  for (Vec3d triple{}; numbers >> triple.x >> triple.y >> triple.z;) triples.push_back(triple);
  const Vec3d edges = triples.at(2 * atoms);
  std::vector<Vec3d> positions;
  for (const Vec3d offset : {Vec3d{}, Vec3d{edges.x, 0, 0}, Vec3d{0, edges.y, 0}, Vec3d{edges.x, edges.y, 0}}) {
    for (std::size_t atom = 0; atom < atoms; ++atom) positions.push_back(triples[atom] + offset);
  }
  return shuffled(Cell::orthorhombic({2 * edges.x, 2 * edges.y, edges.z}), positions, seed);
}

}  // namespace lanewise::bench
