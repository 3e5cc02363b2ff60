#include "run/input_value.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <fstream>
#include <numeric>
#include <optional>
#include <sstream>

#include <fmt/format.h>
#define TOML_MAX_NESTED_VALUES 16
#include <toml++/toml.h>

namespace lanewise::app {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 20;
/// toml++ recurses through the parts of a dotted key, and has no limit of its own.
constexpr int max_dots_in_line = 1000;

struct Document {
  std::string path;
  toml::table root;
  const Schema* schema;

  [[noreturn]] void fail(toml::source_index line, std::string_view message) const {
    throw InvalidInput{line > 0 ? fmt::format("{}, line {}: {}", path, line, message)
                                : fmt::format("{}: {}", path, message)};
  }
};

std::string read_text(const Document& document) {
  std::ifstream file{document.path, std::ios::binary};
  if (!file) document.fail(0, "cannot open the file");
  std::string text;
  toml::source_index line = 1;
  int dots = 0;
  for (char letter = 0; file.get(letter); text += letter) {
    if (text.size() == max_file_bytes)
      document.fail(0, fmt::format("the file is above the limit of {} MiB", max_file_bytes >> 20));
    if (letter == '\n') {
      ++line;
      dots = 0;
    } else if (letter == '.' && ++dots > max_dots_in_line) {
      document.fail(line, fmt::format("the line has more than the limit of {} dots", max_dots_in_line));
    }
  }
  return text;
}

std::string joined(const std::string& table, std::string_view key) {
  return table.empty() ? std::string{key} : fmt::format("{}.{}", table, key);
}

std::string place_of(const std::string& table) {
  return table.empty() ? "at the top of the file" : fmt::format("in [{}]", table);
}

/// The insertions, deletions and substitutions that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substituted = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substituted, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string advice_on_unknown(std::string_view typed, const std::string& section, const Schema& schema) {
  std::vector<std::string> places;
  for (const auto& [table, keys] : schema) {
    if (std::ranges::count(keys, typed) > 0) places.push_back(place_of(table));
  }
  if (!places.empty()) return fmt::format("it belongs {}", fmt::join(places, " or "));

  const std::vector<std::string_view>& known = schema.at(section);
  const auto distance = [plain = plain_spelling(std::string{typed})](std::string_view key) {
    return edit_distance(plain, plain_spelling(std::string{key}));
  };
  const std::string_view nearest = *std::ranges::min_element(known, {}, distance);
  constexpr std::size_t typing_slip = 2;  // two letters swapped
  if (distance(nearest) <= typing_slip) return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("the keys here are {}", fmt::join(known, ", "));
}

}  // namespace

struct InputValue::State {
  std::shared_ptr<const Document> document;
  const toml::node* node;   ///< null if the file does not give it
  toml::source_index line;  ///< its own, else its table's; 0 for none
  std::string name;         ///< for messages
  std::string section;      ///< in the schema

  [[nodiscard]] InputValue child(const toml::node* value, std::string child_name, std::string child_section) const {
    return InputValue{{document, value, value != nullptr ? value->source().begin.line : line, std::move(child_name),
                       std::move(child_section)}};
  }

  [[noreturn]] void fail(std::string_view complaint) const {
    document->fail(line, fmt::format("{} {}", name, complaint));
  }

  /// Fails unless the value is given and `acceptable`.
  void require(bool acceptable, std::string_view expected) const {
    if (node == nullptr) fail("is missing");
    if (acceptable) return;
    std::ostringstream found;
    if (node->is_value()) {
      found << (node->is_string() ? "the string " : "") << toml::node_view{node};
    } else {
      found << (node->is_table() ? "a table" : "an array");
    }
    fail(fmt::format("must be {}, not {}", expected, found.str()));
  }

  [[nodiscard]] toml::node_view<const toml::node> view() const { return toml::node_view{node}; }

  /// NaN, which fails every comparison, for anything but a finite number.
  [[nodiscard]] double finite_number() const {
    const double number = view().value_or(std::nan(""));
    return std::isfinite(number) ? number : std::nan("");
  }

  [[nodiscard]] const toml::table& table() const {
    require(view().is_table(), "a table");
    return *node->as_table();
  }
};

InputValue::InputValue(State state) : state_{std::make_shared<const State>(std::move(state))} {}

InputValue InputValue::parse(const std::filesystem::path& path, const Schema& schema) {
  const auto document = std::make_shared<Document>(Document{.path = path.string(), .schema = &schema});
  try {
    document->root = toml::parse(read_text(*document));
  } catch (const toml::parse_error& error) {
    document->fail(error.source().begin.line, fmt::format("cannot be read as TOML: {}", error.description()));
  }
  return InputValue{{.document = document, .node = &document->root, .line = 0}};
}

InputValue::operator bool() const { return state_->node != nullptr; }

InputValue InputValue::operator[](std::string_view key) const {
  const State& self = *state_;
  if (*this) {
    const Schema& schema = *self.document->schema;
    for (const auto& [typed, value] : self.table()) {
      if (std::ranges::count(schema.at(self.section), typed.str()) > 0) continue;
      self.document->fail(value.source().begin.line,
                          fmt::format("unknown key '{}' {}; {}", typed.str(), place_of(self.name),
                                      advice_on_unknown(typed.str(), self.section, schema)));
    }
  }
  return self.child(self.view()[key].node(), joined(self.name, key), joined(self.section, key));
}

std::vector<std::pair<std::string, InputValue>> InputValue::named_tables() const {
  const State& self = *state_;
  const std::string section = joined(self.section, "NAME");
  const std::string expected = fmt::format("written as [{}] tables", section);
  self.require(self.view().is_table(), expected);
  std::vector<std::pair<std::string, InputValue>> tables;
  for (const auto& [key, value] : self.table()) {
    if (!value.is_table()) fail("must be " + expected);
    tables.emplace_back(key.str(), self.child(&value, joined(self.name, key.str()), section));
  }
  return tables;
}

std::vector<InputValue> InputValue::elements() const {
  state_->require(is_array(), state_->view().is_table() ? fmt::format("written as [[{}]]", state_->name) : "an array");
  std::vector<InputValue> values;
  for (const toml::node& value : *state_->node->as_array()) {
    values.push_back(state_->child(&value, state_->name, state_->section));
  }
  return values;
}

bool InputValue::is_array() const { return state_->view().is_array(); }

bool InputValue::is_text() const { return state_->view().is_string(); }

bool InputValue::is_true() const { return state_->view().value_exact<bool>() == true; }

bool InputValue::is_false() const { return state_->view().value_exact<bool>() == false; }

bool InputValue::boolean() const {
  state_->require(state_->view().is_boolean(), "true or false");
  return !is_false();
}

std::string InputValue::text() const {
  std::string value = state_->view().value_or(std::string{});
  state_->require(!value.empty(), "text in quotes");
  return value;
}

std::string InputValue::file_name() const {
  std::string name = text();
  if (std::ranges::any_of(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; }))
    fail("has a control character, such as a backslash makes in double quotes; write / between folders");
  return name;
}

double InputValue::positive() const {
  const double value = state_->finite_number();
  state_->require(value > 0, "a positive number");
  return value;
}

double InputValue::non_negative() const {
  const double value = state_->finite_number();
  state_->require(value >= 0, "zero or a positive number");
  return value;
}

double InputValue::number() const {
  const double value = state_->finite_number();
  state_->require(!std::isnan(value), "a number");
  return value;
}

std::int64_t InputValue::integer(std::int64_t least, std::int64_t most) const {
  // toml++ casts a float without looking at its size.
  const bool castable = state_->view().is_integer() || std::abs(state_->finite_number()) < 0x1p63;
  const std::optional<std::int64_t> whole = castable ? state_->view().value<std::int64_t>() : std::nullopt;
  const std::int64_t value = whole.value_or(0);
  state_->require(whole && least <= value && value <= most, fmt::format("a whole number from {} to {}", least, most));
  return value;
}

void InputValue::fail(std::string_view complaint) const { state_->fail(complaint); }

}  // namespace lanewise::app
