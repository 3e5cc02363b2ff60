/// @file
/// Splits lines into fields and turns fields into numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::formats {

/// The parts of a line.
using Fields = std::vector<std::string_view>;

/// Throws InvalidInput with the cause alone: refuse_at() adds the file and the line.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<const Values&...> cause, const Values&... values) {
  throw InvalidInput{fmt::vformat(cause, fmt::make_format_args(values...))};
}

/// Text from a file as a message shows it: quoted, short and without control characters.
std::string excerpt(std::string_view text);

/// Whether `c` is a space, a tab or part of a line end.
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Whether `c` is printable ASCII other than the space.
constexpr bool is_graphic(char c) { return c > ' ' && c <= '~'; }

/// `text` without trailing blanks.
std::string_view trim_end(std::string_view text);

/// `text` without leading or trailing blanks.
std::string_view trim(std::string_view text);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// Replaces `fields` with the runs of `text` between blanks.
void split(std::string_view text, Fields& fields);

/// The trimmed text of `width` columns from `first`, counted from 0. It is empty past the end of the line.
std::string_view columns(std::string_view line, std::size_t first, std::size_t width);

/// Refuses a tab in a line of fixed columns. Its width is unknown, and a wrong guess can cut the sign off a number.
void refuse_tabs(std::string_view line);

/// Whether `text` is one or more digits and nothing else.
bool is_digits(std::string_view text);

/// A finite number, which may have a plus sign or a Fortran exponent. `what` names it in a refusal.
double parse_real(std::string_view field, std::string_view what);

/// `value`, unless converting it from the file's unit made it overflow.
double in_range(double value, std::string_view what);
Vec3d in_range(Vec3d vector, std::string_view what);

/// An integer from 0 to `limit`.
std::int64_t parse_count(std::string_view field, std::string_view what, std::int64_t limit);

/// The numbers in three fields from `first`.
Vec3d parse_vector(const Fields& fields, std::size_t first, std::string_view what);

/// The numbers in three adjacent fields of `width` columns each, from column `first`.
Vec3d parse_fixed_vector(std::string_view line, std::size_t first, std::size_t width, std::string_view what);

}  // namespace lanewise::formats
