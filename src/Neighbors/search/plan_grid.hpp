/// @file
/// Laying a Grid over a cell, on the host or on the device.
#pragma once

#include <lanewise/Neighbors/cell.hpp>
#include <lanewise/Neighbors/search/faults.hpp>
#include <lanewise/Neighbors/search/grid.hpp>

namespace lanewise::detail {

/// What a grid is for.
struct GridRequest {
  double cutoff;
  double most_pairs;      ///< that fit in memory
  int most_atoms;         ///< in one system of a batch
  int fewest_binned = 0;  ///< a system with fewer atoms is left unbinned
};

/// The cell's vectors, with zero on the open axes.
LANEWISE_HOST_DEVICE Mat3<double> periodic_vectors(const Cell& cell) {
  const auto given = [&](int axis) { return cell.periodic[axis] ? cell.vectors[axis] : Vec3d{}; };
  return {given(0), given(1), given(2)};
}

/// Three independent vectors, with their integer coefficients in the user's vectors.
struct Basis {
  Vec3d vectors[3];
  Vec3d coefficients[3];
};

/// The periodic vectors, with those of the open axes replaced by unit vectors at right angles to all others.
LANEWISE_HOST_DEVICE Basis complete_basis(const Cell& cell) {
  Basis basis{{}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  LANEWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) basis.vectors[axis] = cell.periodic[axis] ? cell.vectors[axis] : Vec3d{};
  LANEWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.periodic[axis]) continue;
    const Vec3d next = basis.vectors[(axis + 1) % 3];
    const Vec3d last = basis.vectors[(axis + 2) % 3];
    const Vec3d known = next == Vec3d{} ? last : next;
    const Vec3d plain = std::abs(known.x) <= std::abs(known.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
    Vec3d normal = cross(next, last);
    if (normal == Vec3d{}) normal = known == Vec3d{} ? plain : cross(known, plain);
    basis.vectors[axis] = (1 / length(normal)) * normal;
  }
  return basis;
}

/// Shortens each periodic vector by the others for as long as that helps, which makes the brick compact.
LANEWISE_HOST_DEVICE void reduce_basis(const Cell& cell, Basis& basis) {
  for (bool shortened = true; shortened;) {
    shortened = false;
    LANEWISE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      Vec3d& own = basis.vectors[axis];
      const auto shorten = [&](double of_next, double of_last) {
        if (!cell.periodic[axis] || (of_next != 0 && !cell.periodic[next]) || (of_last != 0 && !cell.periodic[last]))
          return;
        const Vec3d step = of_next * basis.vectors[next] + of_last * basis.vectors[last];
        constexpr double worthwhile = 0.51;
        if (std::abs(dot(own, step)) < worthwhile * dot(step, step)) return;
        const double times = std::round(dot(own, step) / dot(step, step));
        own -= times * step;
        basis.coefficients[axis] -= times * (of_next * basis.coefficients[next] + of_last * basis.coefficients[last]);
        shortened = true;
      };
      shorten(1, 0);
      shorten(0, 1);
      shorten(1, 1);
      shorten(1, -1);
    }
  }
}

/// Sets the frame, the brick and the rounding margins.
LANEWISE_HOST_DEVICE void shape_brick(const Cell& cell, double cutoff, Grid& grid) {
  Basis basis = complete_basis(cell);
  reduce_basis(cell, basis);
  auto& [a, b, c] = basis.vectors;
  const auto unit = [](Vec3d vector) { return (1 / length(vector)) * vector; };
  Mat3<double> axes{unit(a), {}, unit(cross(a, b))};
  axes.y = cross(axes.z, axes.x);
  if (dot(axes.z, c) < 0) axes.z = -1.0 * axes.z;

  // A float distance passes through fewer than ten roundings at the size of the brick, and a few dozen near the reach.
  constexpr double rounding = 1.0 / (1 << 24);
  constexpr double open_period = 512;
  double periodic_square = 0;
  double open_square = 0;
  LANEWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    periodic_square += cell.periodic[axis] ? dot(basis.vectors[axis], basis.vectors[axis]) : 0;
    open_square += cell.periodic[axis] ? 0 : open_period * open_period;
  }
  const double reach =
      (cutoff + 10 * rounding * std::sqrt(periodic_square)) / (1 - rounding * (10 * std::sqrt(open_square) + 160));
  const double margin = 1 - cutoff / reach;
  grid.scan_radius = static_cast<float>(1 + 2 * margin);
  grid.score_scale = 2 / static_cast<float>(4 * margin);

  grid.frame = {(1 / reach) * axes.x, (1 / reach) * axes.y, (1 / reach) * axes.z};
  Vec3d rows[3];
  LANEWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    rows[axis] = cell.periodic[axis] ? grid.frame.project(basis.vectors[axis]) : Vec3d{};
    LANEWISE_UNROLL
    for (int other = 0; other < 3; ++other) {
      if (other > axis || !cell.periodic[other]) rows[axis][other] = 0;
    }
    if (!cell.periodic[axis]) rows[axis][axis] = open_period;
    grid.origin[axis] = cell.periodic[axis] ? 0 : open_period / 2;
    grid.inverse_edges[axis] = 1 / rows[axis][axis];
    grid.open_fields |= cell.periodic[axis] ? 0 : ShiftCode::field_mask << (2 - axis) * ShiftCode::field_bits;
  }
  grid.exact_brick = {rows[0], rows[1], rows[2]};
  grid.brick = grid.exact_brick.as<float>();
  grid.to_user = {basis.coefficients[0], basis.coefficients[1], basis.coefficients[2]};
}

/// How many brick vectors away the scan radius can reach, along each.
LANEWISE_HOST_DEVICE Vec3d farthest_images(const Grid& grid) {
  const Mat3<double>& brick = grid.exact_brick;
  const double z = std::floor(grid.scan_radius / brick.z.z) + 1;
  const double y = std::floor((grid.scan_radius + z * std::abs(brick.z.y)) / brick.y.y) + 1;
  return {std::floor((grid.scan_radius + z * std::abs(brick.z.x) + y * std::abs(brick.y.x)) / brick.x.x) + 1, y, z};
}

/// Whether every image that the scan radius can touch fits a ShiftCode.
LANEWISE_HOST_DEVICE bool images_fit(const Grid& grid) {
  const Vec3d most = farthest_images(grid);
  const auto fits = [&](double of_x, double of_y, double of_z) {
    return most.x * std::abs(of_x) + most.y * std::abs(of_y) + most.z * std::abs(of_z) <= ShiftCode::max_image;
  };
  const Mat3<double>& to_user = grid.to_user;
  return fits(to_user.x.x, to_user.y.x, to_user.z.x) && fits(to_user.x.y, to_user.y.y, to_user.z.y) &&
         fits(to_user.x.z, to_user.y.z, to_user.z.z);
}

LANEWISE_HOST_DEVICE void leave_unbinned(Grid& grid) {
  grid.unbinned = true;
  grid.bins = {1, 1, 1};
  grid.inverse_width = grid.inverse_edges.as<float>();
  grid.table_size = 1;
}

/// Chooses the bins, so that the table has at most two entries for each atom.
LANEWISE_HOST_DEVICE void divide_brick(Grid& grid) {
  constexpr float column_atoms = 12;  // in a cube as wide as a column should be: about a tile of them
  const Vec3f edges{grid.brick.x.x, grid.brick.y.y, grid.brick.z.z};
  const float radius = grid.scan_radius;
  const auto room = static_cast<float>(2 * grid.atoms);
  const auto fit = [](float edge, float width) { return larger(std::floor(edge / width), 1.0F); };
  const float spacing =
      std::cbrt(column_atoms * edges.x * edges.y * edges.z / static_cast<float>(larger(grid.atoms, 1)));
  // Columns that divide the radius leave no sliver of a further one to be searched.
  const float width = spacing < 0.7F * radius ? radius / 2 : smaller(larger(spacing, radius), 2 * radius);
  constexpr float slices = 4;  // bins along x in a column's width: finer ones cost no more runs
  constexpr int few_atoms = 256;
  const float slack = width / 10;
  Vec3f bins{fit(edges.x, smaller(width, radius) / slices), fit(edges.y + slack, width), fit(edges.z + slack, width)};
  const auto crowded = [&] { return bins.x * bins.y * bins.z > larger(room, 1.0F); };
  if (crowded()) bins.x = larger(std::floor(room / (bins.y * bins.z)), fit(edges.x, width));
  while (crowded() && grid.atoms <= few_atoms) {  // at worst all pairs are tested, which is cheap for so few
    if (bins.x > larger(bins.y, bins.z)) {
      bins.x = fit(bins.x, 2);
    } else if (bins.y > bins.z) {
      bins.y = fit(bins.y, 2);
    } else {
      bins.z = fit(bins.z, 2);
    }
  }
  const bool shares_entries = crowded();
  if (shares_entries) bins = {fit(edges.x, radius / slices), fit(edges.y, radius), fit(edges.z, radius)};
  grid.bins = bins.as<int>();
  grid.bin_width = {edges.x / bins.x, edges.y / bins.y, edges.z / bins.z};
  grid.inverse_width = {bins.x / edges.x, bins.y / edges.y, bins.z / edges.z};
  grid.inverse_bins = {1 / bins.x, 1 / bins.y, 1 / bins.z};
  if (shares_entries) {
    // Irrational fractions of the table spread any shape evenly. These keep the 4 x 4 columns of one scan over 5% of
    // the table apart, 25 entries at least, while a scan covers 18: it never meets an entry twice under one image.
    grid.table_size = 1 << significant_bits(static_cast<unsigned>(grid.atoms - 1));
    grid.table_mask = grid.table_size - 1;
    grid.stride_y = static_cast<unsigned>(0.2360679775 * grid.table_size);
    grid.stride_z = static_cast<unsigned>(0.0577350269 * grid.table_size);
  } else {
    grid.table_size = grid.bins.x * grid.bins.y * grid.bins.z;
    grid.table_mask = ~0U;
    grid.stride_y = grid.bins.x;
    grid.stride_z = grid.bins.x * grid.bins.y;
  }
}

/// Fills `grid` for the system with the given number, which has the atoms from `first_atom` on.
LANEWISE_HOST_DEVICE GridFault plan_grid(const Cell& cell, const GridRequest& request, int system, int first_atom,
                                         int atoms, int queries, Grid& grid) {
  grid = {};
  if (atoms > request.most_atoms) return GridFault::crowded;
  if (!is_regular(cell)) return GridFault::singular_cell;
  grid.first_atom = first_atom;
  grid.atoms = atoms;
  grid.first_entry = table_entries(first_atom, system);
  grid.cell = periodic_vectors(cell);

  // However the atoms lie, they have about this many neighbours or more.
  const int dimensions = int{cell.periodic[0]} + int{cell.periodic[1]} + int{cell.periodic[2]};
  const double ball = dimensions == 3 ? 4.18 * atoms : dimensions;
  const double row = atoms > 0 ? ball / periodic_content(cell, request.cutoff) : 0;
  if (row > 1 << 30 || row * queries > request.most_pairs) return GridFault::too_many_pairs;

  shape_brick(cell, request.cutoff, grid);
  if (!images_fit(grid)) return GridFault::too_many_images;
  grid.image_codes = {ShiftCode::of(grid.to_user.x.as<int>()), ShiftCode::of(grid.to_user.y.as<int>()),
                      ShiftCode::of(grid.to_user.z.as<int>())};
  atoms < request.fewest_binned ? leave_unbinned(grid) : divide_brick(grid);
  return GridFault::none;
}

}  // namespace lanewise::detail
