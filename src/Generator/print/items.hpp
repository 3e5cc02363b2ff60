/// @file
/// The code that depends on the types of keys and values.
#pragma once

#include <lanewise/Generator/print/substitute.hpp>
#include <lanewise/Generator/shape.hpp>

namespace lanewise::generator::detail {

/// The words of the kernel text that load, store, compare and shuffle an item. An item is a vector of 32-bit words,
/// most significant first, so no device needs 64-bit integers.
Words item_words(const Shape& shape);

}  // namespace lanewise::generator::detail
