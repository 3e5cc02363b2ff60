#include "neighbor_scenes.hpp"

#include <algorithm>
#include <cstdlib>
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

Scene filled_box(std::int64_t atoms, Vec3d edges, std::uint64_t seed) {
  Scene scene{Cell::orthorhombic(edges.as<float>().as<double>()), std::vector<Vec3d>(atoms)};
  for (std::int64_t atom = 0; atom < atoms; ++atom) {
    const Vec3d fraction = uniform(seed, atom);
    scene.positions[atom] =
        Vec3d{fraction.x * edges.x, fraction.y * edges.y, fraction.z * edges.z}.as<float>().as<double>();
  }
  return scene;
}

Scene shuffled(Scene scene, std::uint64_t seed) {
  for (Vec3d& position : scene.positions) position = position.as<float>().as<double>();
  std::shuffle(scene.positions.begin(), scene.positions.end(), std::mt19937_64{seed});
  return scene;
}

}  // namespace

Scene gas(std::int64_t atoms, std::uint64_t seed, int systems) {
  const double edge = std::cbrt(static_cast<double>(atoms) / systems / density);
  Scene scene = filled_box(atoms, {edge, edge, edge}, seed);
  scene.systems = systems;
  return scene;
}

Scene slab(std::int64_t atoms, std::uint64_t seed) {
  constexpr double thickness = 30;
  const double edge = std::sqrt(static_cast<double>(atoms) / density / thickness);
  Scene scene = filled_box(atoms, {edge, edge, thickness}, seed);
  scene.cell.periodic[2] = false;
  return scene;
}

Scene cluster(std::int64_t atoms, std::uint64_t seed) { return {Cell{}, gas(atoms, seed).positions}; }

Scene crystal(std::int64_t atoms, std::uint64_t seed) {
  const int side = static_cast<int>(std::lround(std::cbrt(atoms)));
  const double half_edge = std::cbrt(4 / density) / 2;
  const Mat3<double> primitive{{0, half_edge, half_edge}, {half_edge, 0, half_edge}, {half_edge, half_edge, 0}};
  Scene scene{{{1.0 * side * primitive.x, 1.0 * side * primitive.y, 1.0 * side * primitive.z}, {true, true, true}}, {}};
  for (int atom = 0; atom < side * side * side; ++atom) {
    scene.positions.push_back(
        primitive.combine(Vec3i{atom % side, atom / side % side, atom / side / side}.as<double>()) +
        0.2 * uniform(seed, atom));
  }
  return shuffled(scene, seed);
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
  Scene scene{Cell::orthorhombic({2 * edges.x, 2 * edges.y, edges.z}), {}};
  for (const Vec3d offset : {Vec3d{}, Vec3d{edges.x, 0, 0}, Vec3d{0, edges.y, 0}, Vec3d{edges.x, edges.y, 0}}) {
    for (std::size_t atom = 0; atom < atoms; ++atom) scene.positions.push_back(triples[atom] + offset);
  }
  return shuffled(scene, seed);
}

}  // namespace lanewise::bench
