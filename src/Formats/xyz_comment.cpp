#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string>

#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>
#include <lanewise/Formats/xyz_comment.hpp>

namespace lanewise::formats {
namespace {

constexpr std::size_t unclosed = std::string_view::npos;
constexpr std::size_t max_value_bytes = std::size_t{64} << 10;
constexpr std::array<std::string_view, 4> known_keys{"lattice", "pbc", "properties", "velocity_unit"};

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// The length of the quoted string that opens `text`.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return unclosed;
}

/// The length of the array, perhaps nested, that opens `text`.
std::size_t array_length(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      const std::size_t length = quoted_length(text.substr(at));
      if (length == unclosed) break;
      at += length - 1;
    } else if (is_one_of(text[at], "[{")) {
      ++depth;
    } else if (is_one_of(text[at], "]}") && --depth == 0) {
      return at + 1;
    }
  }
  return unclosed;
}

/// The length of the word, quoted string, array or equals sign that opens `text`.
std::size_t token_length(std::string_view text) {
  if (text[0] == '=') return 1;
  if (is_one_of(text[0], "[{")) return array_length(text);
  if (!is_one_of(text[0], "\"'"))
    return std::ranges::find_if(text, [](char c) { return is_blank(c) || c == '='; }) - text.begin();
  // A quote with text straight after it opens the next value: the one that should close this is missing.
  const std::size_t length = quoted_length(text);
  return length >= text.size() || is_one_of(text[length], " \t=,;") ? length : unclosed;
}

/// The items of a value, without the quotes, brackets and `separators` around them.
std::vector<std::string> items(std::string_view value, std::string_view separators = {}) {
  std::string spaced{value};
  std::ranges::replace_if(spaced, [&](char c) { return is_one_of(c, "\"'[]{},") || is_one_of(c, separators); }, ' ');
  Fields fields;
  split(spaced, fields);
  return {fields.begin(), fields.end()};
}

/// The value of each known key on the line, under the key in lower case.
std::map<std::string, std::string_view> find_values(std::string_view line) {
  std::map<std::string, std::string_view> values;
  std::string_view before_last, last;
  const auto assigned_key = [&] {
    std::string key = last == "=" ? lower_case(before_last) : "";
    std::erase_if(key, [](char c) { return is_one_of(c, "\"'"); });
    return std::ranges::count(known_keys, key) > 0 ? key : "";
  };
  for (line = trim(line); !line.empty(); line = trim(line.substr(last.size()))) {
    const std::size_t length = token_length(line);
    const std::string key = assigned_key();
    if (length == unclosed) {
      if (!key.empty() || assigns_known_key(line)) refuse("a quote or bracket is not closed: {}", excerpt(line));
      break;
    }
    if (!key.empty() && length > max_value_bytes)
      refuse("the value of {} is longer than the limit of {} KiB", key, max_value_bytes >> 10);
    if (!key.empty() && !values.emplace(key, line.substr(0, length)).second) refuse("{} is given twice", before_last);
    before_last = last;
    last = line.substr(0, length);
  }
  if (line.empty() && !assigned_key().empty()) refuse("{} has no value", before_last);
  return values;
}

std::array<Vec3d, 3> parse_lattice(std::string_view value) {
  const std::vector<std::string> numbers = items(value);
  const Fields fields{numbers.begin(), numbers.end()};
  const auto vector = [&](std::size_t first) { return parse_vector(fields, first, "Lattice entry"); };
  if (fields.size() == 3) return Cell::orthorhombic(vector(0)).vectors;
  if (fields.size() != 9) refuse("Lattice needs 9 numbers in quotes or brackets, and has {}", fields.size());
  return {vector(0), vector(3), vector(6)};
}

bool parse_flag(std::string_view field) {
  const std::string word = lower_case(field);
  if (word == "t" || word == "true" || word == "1") return true;
  if (word == "f" || word == "false" || word == "0") return false;
  refuse("the pbc entry {} is neither T nor F", excerpt(field));
}

std::array<bool, 3> parse_pbc(std::string_view value) {
  const std::vector<std::string> flags = items(value);
  if (flags.size() != 3)
    refuse("pbc needs 3 flags in quotes or brackets, as in pbc=\"T T F\", and has {}", flags.size());
  return {parse_flag(flags[0]), parse_flag(flags[1]), parse_flag(flags[2])};
}

XyzColumns parse_properties(std::string_view value) {
  const std::vector<std::string> parts = items(lower_case(value), ":");
  if (parts.size() % 3 != 0) refuse("Properties must be name:type:count triples, not {}", excerpt(value));

  struct Property {
    std::size_t first, width;
  };
  std::map<std::string_view, Property> properties;
  std::size_t count = 0;
  for (std::size_t part = 0; part < parts.size(); part += 3) {
    const std::string& type = parts[part + 1];
    if (type.size() != 1 || !is_one_of(type[0], "sirl"))
      refuse("the Properties type {} is not S, I, R or L", excerpt(type));
    const auto width = static_cast<std::size_t>(parse_count(parts[part + 2], "Properties count", max_line_bytes));
    properties.emplace(parts[part], Property{count, width});
    count += width;
  }

  const auto find = [&](std::initializer_list<std::string_view> names,
                        std::size_t width) -> std::optional<std::size_t> {
    for (const std::string_view name : names) {
      const auto found = properties.find(name);
      if (found == properties.end()) continue;
      if (found->second.width != width)
        refuse("Properties gives {} {} columns, not {}", name, found->second.width, width);
      return found->second.first;
    }
    return std::nullopt;
  };
  const auto position = find({"pos", "positions", "position"}, 3);
  if (!position) refuse("Properties has no pos:R:3");
  return {.count = count,
          .more_allowed = false,
          .position = *position,
          .species = find({"species", "element", "symbols", "type"}, 1),
          .atomic_number = find({"z", "numbers"}, 1),
          .velocity = find({"velo", "vel", "velocities", "velocity"}, 3),
          .momentum = find({"momenta"}, 3),
          .mass = find({"masses", "mass"}, 1)};
}

}  // namespace

bool assigns_known_key(std::string_view text) {
  std::string packed = lower_case(text);
  std::erase_if(packed, is_blank);
  return std::ranges::any_of(
      known_keys, [&](std::string_view key) { return packed.find(std::string{key} + '=') != std::string::npos; });
}

XyzComment parse_xyz_comment(std::string_view line) {
  const auto values = find_values(line);
  XyzComment comment;
  const bool has_lattice = values.contains("lattice");
  if (has_lattice) comment.cell = {parse_lattice(values.at("lattice")), {true, true, true}};
  if (values.contains("pbc")) comment.cell.periodic = parse_pbc(values.at("pbc"));
  if (!has_lattice && std::ranges::count(comment.cell.periodic, true) > 0)
    refuse("pbc has periodic axes but there is no Lattice");
  comment.cell.validate();
  if (values.contains("properties")) comment.columns = parse_properties(values.at("properties"));
  if (!comment.columns.velocity) {
    comment.velocity_unit = velocity_units::ase;  // of momenta
  } else if (values.contains("velocity_unit")) {
    const std::vector<std::string> words = items(values.at("velocity_unit"));
    if (words.size() == 1) comment.velocity_unit = velocity_unit_named(words[0]);
  }
  return comment;
}

}  // namespace lanewise::formats
