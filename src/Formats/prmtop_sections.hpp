/// @file
/// The sections of a prmtop file, as numbers and names.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lanewise/Formats/line_reader.hpp>

namespace lanewise::formats {

/// The values of a section, which are of one kind.
struct PrmtopSection {
  std::vector<int> integers;
  std::vector<double> reals;
  std::vector<std::string> names;  ///< padded with blank ones to whole lines
};

/// Holds the sections that a Topology is made from. Each accessor refuses a section that is missing or of another size.
class PrmtopSections {
 public:
  /// Reads to the end of the file, and refuses a section that holds a term which is not implemented.
  explicit PrmtopSections(LineReader& lines);

  [[nodiscard]] bool has(std::string_view flag) const { return sections_.contains(flag); }

  /// However many values the section has.
  [[nodiscard]] std::span<const int> integers(std::string_view flag) const { return find(flag).integers; }

  [[nodiscard]] std::span<const int> integers(std::string_view flag, std::size_t count) const;
  [[nodiscard]] std::span<const double> reals(std::string_view flag, std::size_t count) const;
  [[nodiscard]] std::span<const std::string> names(std::string_view flag, std::size_t count) const;

 private:
  [[nodiscard]] const PrmtopSection& find(std::string_view flag) const;

  std::map<std::string, PrmtopSection, std::less<>> sections_;
};

}  // namespace lanewise::formats
