/// @file
/// A three-component vector for host and device code.
#pragma once

#include <cmath>

#include <lanewise/Accelerator/annotations.hpp>

namespace lanewise {

/// Three values without padding, so that an array of them has the layout of an N x 3 matrix.
template <class T>
struct Vec3 {
  T x, y, z;

  LANEWISE_HOST_DEVICE constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  LANEWISE_HOST_DEVICE constexpr T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  /// The same vector with components of type `U`.
  template <class U>
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend LANEWISE_HOST_DEVICE constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend LANEWISE_HOST_DEVICE constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend LANEWISE_HOST_DEVICE constexpr Vec3 operator*(T scale, Vec3 a) {
    return {scale * a.x, scale * a.y, scale * a.z};
  }
  LANEWISE_HOST_DEVICE constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
  LANEWISE_HOST_DEVICE constexpr Vec3& operator-=(Vec3 other) { return *this = *this - other; }
  friend LANEWISE_HOST_DEVICE constexpr bool operator==(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
};

using Vec3d = Vec3<double>;  ///< A position, velocity or force.
using Vec3f = Vec3<float>;   ///< The same in single precision.
using Vec3i = Vec3<int>;     ///< A count of cell vectors along each axis.

/// The scalar product.
template <class T>
LANEWISE_HOST_DEVICE constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// The Euclidean norm.
template <class T>
LANEWISE_HOST_DEVICE T length(Vec3<T> a) {
  return std::sqrt(dot(a, a));
}

/// The vector product.
template <class T>
LANEWISE_HOST_DEVICE constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A 3 x 3 matrix as its rows.
template <class T>
struct Mat3 {
  Vec3<T> x, y, z;

  /// The matrix times a column: each row's product with `v`.
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Vec3<T> project(Vec3<T> v) const {
    return {dot(x, v), dot(y, v), dot(z, v)};
  }

  /// A row times the matrix: the rows summed with these `weights`.
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Vec3<T> combine(Vec3<T> weights) const {
    return weights.x * x + weights.y * y + weights.z * z;
  }

  /// The same matrix with elements of type `U`.
  template <class U>
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Mat3<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
  }
};

}  // namespace lanewise
