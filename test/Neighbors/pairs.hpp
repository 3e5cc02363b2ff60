/// @file
/// Reading a list back with checks on its form, and the brute force that it is compared with.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

#include "support/support.hpp"

namespace lanewise::test {

/// i, j and the shift.
using Pair = std::array<int, 5>;
using Pairs = std::vector<Pair>;

struct Scene {
  Cell cell;
  std::vector<Vec3d> atoms;
  std::optional<std::vector<Vec3d>> queries = {};

  [[nodiscard]] const std::vector<Vec3d>& rows() const { return queries ? *queries : atoms; }

  [[nodiscard]] Vec3d vector(const Pair& pair) const {
    Vec3d vector = atoms.at(pair[1]) - rows().at(pair[0]);
    for (int axis = 0; axis < 3; ++axis) vector += cell.periodic[axis] ? pair[2 + axis] * cell.vectors[axis] : Vec3d{};
    return vector;
  }
};

inline Pairs sorted(Pairs pairs) {
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

inline Pairs filtered(Pairs pairs, const std::function<bool(const Pair&)>& keeps) {
  std::erase_if(pairs, std::not_fn(keeps));
  return pairs;
}

inline Pairs half_of(const Pairs& full) {
  return filtered(full, [](const Pair& pair) { return pair > Pair{pair[0], pair[0], 0, 0, 0}; });
}

/// The first `count` of each row, by distance and then by index.
inline Pairs by_distance(const Scene& scene, Pairs pairs, std::size_t count = 1 << 30) {
  const auto key = [&](const Pair& pair) {
    return std::tuple{pair[0], dot(scene.vector(pair), scene.vector(pair)), pair};
  };
  std::sort(pairs.begin(), pairs.end(), [&](const Pair& a, const Pair& b) { return key(a) < key(b); });
  Pairs kept;
  for (const Pair& pair : pairs) {
    if (kept.size() < count || kept[kept.size() - count][0] != pair[0]) kept.push_back(pair);
  }
  return kept;
}

/// Every image of every pair that could be in range, by the definition.
inline Pairs brute_force(const Scene& scene, double cutoff) {
  // Gram-Schmidt against the other periodic vectors gives each axis's reciprocal vector.
  std::array<Vec3d, 3> reciprocal{};
  const auto without = [](Vec3d vector, Vec3d other) {
    return other == Vec3d{} ? vector : vector - dot(vector, other) / dot(other, other) * other;
  };
  const auto given = [&](int axis) { return scene.cell.periodic[axis % 3] ? scene.cell.vectors[axis % 3] : Vec3d{}; };
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d normal = without(without(given(axis), given(axis + 1)), without(given(axis + 2), given(axis + 1)));
    if (scene.cell.periodic[axis]) reciprocal[axis] = 1 / dot(normal, normal) * normal;
  }
  Pairs pairs;
  for (int i = 0; i < std::ssize(scene.rows()); ++i) {
    for (int j = 0; j < std::ssize(scene.atoms); ++j) {
      std::array<std::array<int, 2>, 3> range{};
      for (int axis = 0; axis < 3; ++axis) {
        const double centre = dot(scene.rows()[i] - scene.atoms[j], reciprocal[axis]);
        const double spread = 1.001 * cutoff * length(reciprocal[axis]);
        range[axis] = {static_cast<int>(std::ceil(centre - spread)), static_cast<int>(std::floor(centre + spread))};
      }
      for (int x = range[0][0]; x <= range[0][1]; ++x) {
        for (int y = range[1][0]; y <= range[1][1]; ++y) {
          for (int z = range[2][0]; z <= range[2][1]; ++z) {
            const Pair pair{i, j, x, y, z};
            if ((scene.queries || pair != Pair{i, i, 0, 0, 0}) && length(scene.vector(pair)) < cutoff)
              pairs.push_back(pair);
          }
        }
      }
    }
  }
  return pairs;
}

template <class Real>
Buffer<Vec3<Real>> upload_as(Stream& stream, const std::vector<Vec3d>& positions) {
  std::vector<Vec3<Real>> converted;
  converted.reserve(positions.size());
  for (const Vec3d position : positions) converted.push_back(position.as<Real>());
  return upload(stream, converted);
}

/// The pairs in the list's order. Checks the padding, the centres and, given the scene, the vectors and distances.
template <class Real>
Pairs read_pairs(Stream& stream, NeighborView<Real> view, const Scene* scene = nullptr) {
  const auto fetch = [&](auto*& pointer, std::size_t size) {
    auto host = download(stream, std::span{pointer, pointer != nullptr ? size : 0});
    if (pointer != nullptr) pointer = host.data();
    return host;
  };
  const auto kept = std::tuple{fetch(view.counts, view.rows),      fetch(view.offsets, view.rows + 1),
                               fetch(view.centers, view.entries),  fetch(view.neighbors, view.entries),
                               fetch(view.shifts, view.entries),   fetch(view.vectors, view.entries),
                               fetch(view.distances, view.entries)};
  Pairs pairs;
  int faults = 0;
  for (int i = 0; i < view.rows; ++i) {
    view.for_each_neighbor(i, [&](const Neighbor<Real>& found) {
      faults += view.centers != nullptr && view.centers[pairs.size()] != i;
      const Pair& pair = pairs.emplace_back(Pair{i, found.index, found.shift.x, found.shift.y, found.shift.z});
      if (scene == nullptr) return;
      const Vec3d vector = scene->vector(pair);
      const double tolerance = (sizeof(Real) == 4 ? 2e-7 : 1e-15) * length(vector) +
                               1e-15 * length(scene->atoms[pair[1]] - scene->rows()[i]) + 1e-300;
      faults += view.vectors != nullptr && !(length(found.vector.template as<double>() - vector) < 8 * tolerance);
      faults += view.distances != nullptr && !(std::abs(found.distance - length(vector)) < 8 * tolerance);
    });
    for (std::int64_t entry = view.row_begin(i) + view.counts[i]; entry < view.row_begin(i + 1); ++entry) {
      const Neighbor<Real> padding = view.at(entry);
      faults += view.neighbors[entry] != -1 || (view.shifts != nullptr && padding.shift != Vec3i{}) ||
                padding.vector != Vec3<Real>{} || padding.distance != 0;
    }
  }
  BOOST_TEST(faults == 0);
  BOOST_TEST(view.entries == view.row_begin(view.rows));
  return pairs;
}

/// A new list of a scene.
template <class Real = double>
Pairs search(const Scene& scene, const NeighborOptions& options, const Device& on = device()) {
  Stream stream{on};
  const auto atoms = upload_as<Real>(stream, scene.atoms);
  const auto queries = upload_as<Real>(stream, scene.rows());
  NeighborInput<Real> input{{atoms}, scene.cell};
  if (scene.queries) input.queries = AtomSet<Real>{queries};
  NeighborList<Real> list{stream, options};
  return read_pairs(stream, list.update(input), &scene);
}

/// Random scenes whose positions are exact in float32.
class SceneMaker {
 public:
  explicit SceneMaker(unsigned seed) : random_{seed} {}

  double uniform(double low, double high) { return std::uniform_real_distribution{low, high}(random_); }
  int below(int limit) { return static_cast<int>(random_() % limit); }
  Vec3d point(double low, double high) { return {uniform(low, high), uniform(low, high), uniform(low, high)}; }

  static Vec3d rounded(Vec3d position) { return position.as<float>().as<double>(); }

  Scene cube(int atoms, double edge) {
    Scene scene{Cell::orthorhombic({edge, edge, edge}), {}};
    for (int atom = 0; atom < atoms; ++atom) scene.atoms.push_back(rounded(point(0, edge)));
    return scene;
  }

  /// A cell of any shape, hand and periodicity with edges of about `edge`, and atoms up to `spread` cells away.
  Scene any(int atoms, double edge, int spread) {
    Scene scene;
    auto& [a, b, c] = scene.cell.vectors;
    do {
      for (Vec3d& vector : scene.cell.vectors) vector = edge * point(-1, 1);
    } while (scene.cell.volume() < 0.3 * edge * edge * edge);
    for (bool& periodic : scene.cell.periodic) periodic = below(4) != 0;
    for (int atom = 0; atom < atoms; ++atom) {
      Vec3d fraction = point(0, 1);
      for (int axis = 0; axis < 3; ++axis)
        fraction[axis] += scene.cell.periodic[axis] ? below(2 * spread + 1) - spread : 0;
      scene.atoms.push_back(rounded(fraction.x * a + fraction.y * b + fraction.z * c));
    }
    for (int tilt = below(4); tilt > 0; --tilt) {
      const int axis = below(3);
      const int other = (axis + 1 + below(2)) % 3;
      if (scene.cell.periodic[other]) scene.cell.vectors[axis] += (below(5) - 2.0) * scene.cell.vectors[other];
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (!scene.cell.periodic[axis] && below(2) == 0) scene.cell.vectors[axis] = {};
    }
    return scene;
  }

 private:
  std::mt19937 random_;
};

}  // namespace lanewise::test
