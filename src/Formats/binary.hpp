/// @file
/// Appends numbers to a binary file.
#pragma once

#include <bit>
#include <string>
#include <type_traits>

namespace lanewise::formats {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");

template <class... Numbers>
  requires(std::is_arithmetic_v<Numbers> && ...)
void append_binary(std::string& bytes, Numbers... numbers) {
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}

}  // namespace lanewise::formats
