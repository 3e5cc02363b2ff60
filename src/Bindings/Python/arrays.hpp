/// @file
/// Arrays on their way in and out through DLPack. The Python side makes them contiguous and gives them their type.
#pragma once

#include <initializer_list>
#include <span>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "workspace.hpp"

namespace lanewise::python {

namespace nb = nanobind;

/// The caller's array; not valid for None.
using Array = nb::ndarray<nb::ro, nb::c_contig>;

/// In a shape, any extent.
constexpr std::int64_t any_extent = -1;

/// An array's device, with the caller's stream there.
Place place_of(const Array& array, std::uintptr_t stream);

bool is_on_host(const Array& array);
bool has_shape(const Array& array, std::initializer_list<std::int64_t> shape);

/// @throws InvalidInput that says what the shape is, and what it should be.
[[noreturn]] void refuse_shape(const Array& array, const char* name, const std::string& expected);

/// @throws InvalidInput unless the array is absent or on the device of `place`.
void require_at(const Place& place, const Array& array, const char* name);

/// The elements of an array, or none if it is absent.
template <class T>
std::span<const T> elements(const Array& array) {
  return {static_cast<const T*>(array.data()), array.nbytes() / sizeof(T)};
}

/// What a result goes back as.
enum class Export {
  numpy,
  capsule,  ///< for a `from_dlpack` that takes one
  object    ///< with the method `__dlpack__`
};

/// Gives results to Python.
struct Exporter {
  Export form;
  Place place;

  /// An array that shares `memory`; None if that is null.
  [[nodiscard]] nb::object operator()(Block memory, nb::dlpack::dtype type, std::span<const std::size_t> shape) const;
};

}  // namespace lanewise::python
