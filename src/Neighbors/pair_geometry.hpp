/// @file
/// Two forms in which a pair kernel over a VerletList can read positions.
///
/// Each has a `Site` type, made by `site(position, type)`; `separation(from, to, image)`, the vector of a list entry;
/// and `to_world(vector)`, which turns such vectors, and forces along them, back to the user's axes.
#pragma once

#include <lanewise/Neighbors/search/grid.hpp>

namespace lanewise {

/// Fractions of the cell in 32-bit fixed point. A difference wraps to the nearest image for free, and is equally
/// precise everywhere in the cell. It suits a list without images.
class WrappedGeometry {
 public:
  using Real = float;
  static constexpr bool needs_images = false;

  /// The longest cell vector, in cutoffs, that the fixed point resolves as finely as a float does the cutoff.
  static constexpr double longest_edge = 512;

  struct alignas(16) Site {
    Vec3<std::uint32_t> fraction;
    int type;
  };

  explicit WrappedGeometry(const detail::Grid& grid) {
    constexpr double steps = 4294967296.0;
    const double reach = 1 / length(grid.frame.x);
    const auto& [a, b, c] = grid.exact_brick;
    const double scale = steps / (a.x * b.y * c.z);
    to_fraction_ = {scale * grid.frame.combine(cross(b, c)), scale * grid.frame.combine(cross(c, a)),
                    scale * grid.frame.combine(cross(a, b))};
    step_ = Mat3<double>{reach / steps * a, reach / steps * b, reach / steps * c}.as<float>();
    axes_ = {reach * grid.frame.x, reach * grid.frame.y, reach * grid.frame.z};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Site site(Vec3d position, int type) const {
    // Adding this leaves the nearest integer, modulo 2^32, in the low word.
    constexpr double integer_shift = 6755399441055744.0;
    const auto low_word = [](double steps) {
      return static_cast<std::uint32_t>(reinterpret<std::uint64_t>(steps + integer_shift));
    };
    const Vec3d steps = to_fraction_.project(position);
    return {{low_word(steps.x), low_word(steps.y), low_word(steps.z)}, type};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3f separation(const Site& from, const Site& to, int /*image*/ = 0) const {
    const Vec3f steps = (to.fraction - from.fraction).as<std::int32_t>().as<float>();
    return {steps.x * step_.x.x + steps.y * step_.y.x + steps.z * step_.z.x, steps.y * step_.y.y + steps.z * step_.z.y,
            steps.z * step_.z.z};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d to_world(Vec3f vector) const { return axes_.combine(vector.as<double>()); }

 private:
  Mat3<double> to_fraction_{};
  Mat3<float> step_{};  // lower triangular
  Mat3<double> axes_{};
};

/// Positions in float64 with the list's images, for any cell. Separations are rounded to `PairReal`.
template <class PairReal>
class ImageGeometry {
 public:
  using Real = PairReal;
  static constexpr bool needs_images = true;

  struct alignas(16) Site {
    Vec3d position;
    int type;
    int unused;
  };

  explicit ImageGeometry(const detail::Grid& grid) : cell_{grid.cell} {}

  [[nodiscard]] LANEWISE_HOST_DEVICE static Site site(Vec3d position, int type) { return {position, type, 0}; }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3<Real> separation(const Site& from, const Site& to,
                                                           int image = detail::ShiftCode::zero) const {
    const Vec3d shift = cell_.combine(detail::ShiftCode::shift_of(image).as<double>());
    return (to.position - from.position + shift).template as<Real>();
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE static Vec3d to_world(Vec3<Real> vector) { return vector.template as<double>(); }

 private:
  Mat3<double> cell_;
};

}  // namespace lanewise
