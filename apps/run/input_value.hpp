/// @file
/// Checked access to a TOML file. Every error names the file, the line and the key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "choices.hpp"

namespace lanewise::app {

/// The keys that each table may hold, by its dotted name: "" at the top, and "parent.NAME" for named_tables().
using Schema = std::map<std::string, std::vector<std::string_view>>;

/// A value in an input file, which may be a table or an array of others.
class InputValue {
 public:
  /// The top table. The schema must outlive it.
  static InputValue parse(const std::filesystem::path& path, const Schema& schema);

  /// Whether the file gives this value. Reading one that it does not give is an error.
  explicit operator bool() const;

  /// A value in this table, once all its keys are found in the schema. A table that is not given has no values.
  InputValue operator[](std::string_view key) const;

  /// The tables in this one, whose names the user chooses, in alphabetical order.
  [[nodiscard]] std::vector<std::pair<std::string, InputValue>> named_tables() const;

  [[nodiscard]] std::vector<InputValue> elements() const;

  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] bool is_false() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double non_negative() const;
  [[nodiscard]] double number() const;

  /// Takes a whole float too, such as 1e6.
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;

  template <class Value>
  [[nodiscard]] Value choice(const Choices<Value>& choices) const {
    const std::string typed = text();
    try {
      return choose(choices, typed);
    } catch (const InvalidInput& error) {
      fail(error.what());
    }
  }

  /// @throws InvalidInput with the place and name of this value, and then `complaint`.
  [[noreturn]] void fail(std::string_view complaint) const;

  /// Fails if the value is given. A key that would have no effect is more likely a mistake than a comment.
  void refuse_if_given(const std::string& applies_to) const {
    if (*this) fail("applies only to " + applies_to);
  }

 private:
  struct State;  // keeps toml++, which is slow to compile, in one file
  explicit InputValue(State state);

  std::shared_ptr<const State> state_;
};

}  // namespace lanewise::app
