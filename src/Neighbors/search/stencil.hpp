/// @file
/// The runs of sorted atoms that may lie within reach of a tile: a few query atoms that are close together.
#pragma once

#include <lanewise/Neighbors/search/sink.hpp>

namespace lanewise::detail {

/// How far a query may lie from its tile's first, on each axis. The rounding margin and the shared table entries count
/// on it.
inline constexpr float farthest_in_tile = 2;

LANEWISE_HOST_DEVICE bool share_column(const GridShape& grid, Vec3f a, Vec3f b) {
  return grid.bin_of(a).y == grid.bin_of(b).y && grid.bin_of(a).z == grid.bin_of(b).z;
}

/// Whether a query can join the tile that `first` opens. Both are in one system.
LANEWISE_HOST_DEVICE bool joins_tile(const GridShape& grid, Vec3f first, Vec3f query) {
  const Vec3f offset = query - first;
  return share_column(grid, first, query) &&
         larger(larger(std::abs(offset.x), std::abs(offset.y)), std::abs(offset.z)) <= farthest_in_tile;
}

/// The box around a tile's queries. Candidates and queries are seen from its centre.
struct alignas(16) Box {
  static constexpr float gap_scale = 0.5F;  ///< keeps the gaps that matter below 1, where they saturate

  Vec3f half;
  float limit;  ///< of the scaled square gap
  Vec3f centre;

  /// From `origin + low` to `origin + high`.
  LANEWISE_HOST_DEVICE static Box between(const GridShape& grid, Vec3f origin, Vec3f low, Vec3f high) {
    const float reach = gap_scale * grid.scan_radius;
    return {0.5F * (high - low), reach * reach, origin + 0.5F * (low + high)};
  }

  /// Whether a candidate may be within reach of a query.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool reaches(Vec3f place) const {
    const auto outside = [](float offset, float room) {
      return saturate(gap_scale * std::abs(offset) - gap_scale * room);
    };
    const Vec3f gap{outside(place.x, half.x), outside(place.y, half.y), outside(place.z, half.z)};
    return dot(gap, gap) < limit;
  }
};

/// A query, ready for testing candidates.
struct Probe {
  static constexpr float sure_hit = -2;

  Vec3f weights;
  float constant;
  float scale;

  LANEWISE_HOST_DEVICE static Probe at(const GridShape& grid, Vec3f place) {
    return {-2 * grid.score_scale * place, grid.score_scale * (dot(place, place) - 1), grid.score_scale};
  }

  /// A multiple of the square distance less 1, given the candidate's `square` length. A hit scores below 0, and one
  /// that no rounding could spoil `sure_hit` or less: a float's two leading bits tell both.
  [[nodiscard]] LANEWISE_HOST_DEVICE float score(Vec3f candidate, float square) const {
    return weights.z * candidate.z +
           (weights.y * candidate.y + (weights.x * candidate.x + (scale * square + constant)));
  }
};

/// Consecutive sorted atoms under one image.
struct Run {
  int begin = 0;
  int length = 0;
  Vec3f shift{};  ///< from an atom's place in the brick to its image, seen from the centre of the box
  int code = 0;   ///< the image's biased ShiftCode
};

/// The bins of one column that a tile reaches, numbered on through the images along x.
struct ColumnScan {
  int next = 0;
  int end = 0;
  Vec3i bin{};
  Vec3i image{};

  [[nodiscard]] LANEWISE_HOST_DEVICE bool done() const { return next >= end; }
};

class Stencil {
 public:
  LANEWISE_HOST_DEVICE Stencil(const GridShape& grid, const Box& box)
      : grid_{grid},
        origin_{box.centre},
        low_{box.centre - box.half},
        high_{box.centre + box.half},
        first_layer_{floor_to_int((low_.z - grid.scan_radius) * grid.inverse_width.z)},
        layers_{floor_to_int((high_.z + grid.scan_radius) * grid.inverse_width.z) - first_layer_ + 1},
        columns_{grid.atoms == 0
                     ? 0
                     : layers_ * (floor_to_int((high_.y - low_.y + 2 * grid.scan_radius) * grid.inverse_width.y) + 2)} {
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE int columns() const { return columns_; }

  /// One of the columns, or an empty scan if it is out of reach.
  [[nodiscard]] LANEWISE_HOST_DEVICE ColumnScan column(int index) const {
    const float radius = grid_.scan_radius;
    ColumnScan scan;
    int layer = 0;
    const float root = inverse_sqrt(static_cast<float>(layers_));
    const int row_step = split(index, layers_, root * root, layer);
    layer += first_layer_;
    scan.image.z = split(layer, grid_.bins.z, grid_.inverse_bins.z, scan.bin.z);
    const float y_shift = static_cast<float>(scan.image.z) * grid_.brick.z.y;
    const int row = floor_to_int((low_.y - y_shift - radius) * grid_.inverse_width.y) + row_step;
    scan.image.y = split(row, grid_.bins.y, grid_.inverse_bins.y, scan.bin.y);

    const float z_gap = gap(layer, grid_.bin_width.z, low_.z, high_.z);
    const float y_gap = gap(row, grid_.bin_width.y, low_.y - y_shift, high_.y - y_shift);
    const float x_square = radius * radius - z_gap * z_gap - y_gap * y_gap;
    constexpr float negligible = 1e-12F;
    if (index >= columns_ || x_square < negligible) return {};
    const float x_reach = x_square * inverse_sqrt(x_square);
    const float x_shift =
        static_cast<float>(scan.image.z) * grid_.brick.z.x + static_cast<float>(scan.image.y) * grid_.brick.y.x;
    scan.next = floor_to_int((low_.x - x_shift - x_reach) * grid_.inverse_width.x);
    scan.end = floor_to_int((high_.x - x_shift + x_reach) * grid_.inverse_width.x) + 1;
    return scan;
  }

  /// The next run of a column that is not done. Runs end where the brick does, and where the table does.
  LANEWISE_HOST_DEVICE Run take_run(ColumnScan& scan, const int* starts) const {
    scan.image.x = split(scan.next, grid_.bins.x, grid_.inverse_bins.x, scan.bin.x);
    const int entry = grid_.entry_of(scan.bin);
    const int bins = smaller(smaller(scan.end - scan.next, grid_.bins.x - scan.bin.x), grid_.table_size - entry);
    scan.next += bins;
    const int begin = starts[grid_.first_entry + entry];
    return {begin, starts[grid_.first_entry + entry + bins] - begin,
            grid_.brick.combine(scan.image.as<float>()) - origin_,
            ShiftCode::zero + dot(scan.image, grid_.image_codes)};
  }

 private:
  LANEWISE_HOST_DEVICE static int floor_to_int(float value) { return static_cast<int>(std::floor(value)); }

  /// Division that rounds down, without an integer divider. The float estimate is off by one at most.
  LANEWISE_HOST_DEVICE static int split(int value, int divisor, float inverse, int& remainder) {
    int quotient = floor_to_int(static_cast<float>(value) * inverse);
    remainder = value - quotient * divisor;
    quotient += remainder < 0 ? -1 : (remainder >= divisor ? 1 : 0);
    remainder = value - quotient * divisor;
    return quotient;
  }

  /// The distance between a bin and an interval.
  LANEWISE_HOST_DEVICE static float gap(int bin, float width, float low, float high) {
    const float start = static_cast<float>(bin) * width;
    return larger(larger(start - high, low - start - width), 0.0F);
  }

  const GridShape& grid_;
  Vec3f origin_, low_, high_;
  int first_layer_;
  int layers_;
  int columns_;
};

}  // namespace lanewise::detail
