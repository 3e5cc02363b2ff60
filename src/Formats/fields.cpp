#include <algorithm>
#include <charconv>
#include <cmath>

#include <lanewise/Formats/fields.hpp>

namespace lanewise::formats {
namespace {

std::string_view without_plus(std::string_view field) {
  return field.starts_with('+') && !field.starts_with("+-") ? field.substr(1) : field;
}

/// As std::from_chars, but text after the number makes it invalid.
template <class Number>
std::errc convert(std::string_view text, Number& value) {
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  return stop == text.data() + text.size() ? status : std::errc::invalid_argument;
}

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::string shown{text.substr(0, longest)};
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == '\x7F'; }, ' ');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

void split(std::string_view text, Fields& fields) {
  fields.clear();
  for (std::size_t end = 0; end < text.size(); ++end) {
    const std::size_t start = end;
    while (end < text.size() && !is_blank(text[end])) ++end;
    if (end > start) fields.emplace_back(text.data() + start, end - start);
  }
}

std::string_view columns(std::string_view line, std::size_t first, std::size_t width) {
  return trim(line.substr(std::min(first, line.size()), width));
}

void refuse_tabs(std::string_view line) {
  if (const std::size_t tab = line.find('\t'); tab != std::string_view::npos)
    refuse("a tab in column {}: this format has fixed columns, which need spaces", tab + 1);
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

double parse_real(std::string_view field, std::string_view what) {
  double value = 0;
  std::errc status = convert(without_plus(field), value);
  if (status == std::errc::invalid_argument) {
    std::string respelled = lower_case(without_plus(field));
    std::ranges::replace(respelled, 'd', 'e');
    status = convert(respelled, value);
  }
  if (status == std::errc::invalid_argument) refuse("the {} {} is not a number", what, excerpt(field));
  if (status != std::errc{}) refuse("the {} {} is out of range", what, excerpt(field));
  if (!std::isfinite(value)) refuse("the {} {} is not finite", what, excerpt(field));
  return value;
}

double in_range(double value, std::string_view what) {
  if (!std::isfinite(value)) refuse("the {} is out of range once its unit is converted", what);
  return value;
}

Vec3d in_range(Vec3d vector, std::string_view what) {
  return {in_range(vector.x, what), in_range(vector.y, what), in_range(vector.z, what)};
}

std::int64_t parse_count(std::string_view field, std::string_view what, std::int64_t limit) {
  const std::string_view digits = without_plus(field);
  if (!is_digits(digits)) refuse("the {} {} is not a whole number of zero or more", what, excerpt(field));
  std::int64_t value = 0;
  if (convert(digits, value) != std::errc{} || value > limit) {
    refuse("the {} {} is above the limit of {}", what, excerpt(field), limit);
  }
  return value;
}

Vec3d parse_vector(const Fields& fields, std::size_t first, std::string_view what) {
  return {parse_real(fields[first], what), parse_real(fields[first + 1], what), parse_real(fields[first + 2], what)};
}

Vec3d parse_fixed_vector(std::string_view line, std::size_t first, std::size_t width, std::string_view what) {
  Vec3d vector{};
  for (int axis = 0; axis < 3; ++axis, first += width) {
    try {
      if (line.size() < first + width) refuse("the line ends before the {} does", what);
      vector[axis] = parse_real(columns(line, first, width), what);
    } catch (const InvalidInput& error) {
      refuse("{} (the format fixes it in columns {} to {})", error.what(), first + 1, first + width);
    }
  }
  return vector;
}

}  // namespace lanewise::formats
