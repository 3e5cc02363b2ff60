/// @file
/// The rows of the CSV log and of the printed table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "run/input.hpp"

namespace lanewise::app {

class LogRow {
 public:
  /// Measures the present step.
  /// @throws Unstable if a value is not finite.
  LogRow(const Input& input, const Stage& stage, Simulation& simulation, double total_mass);

  [[nodiscard]] std::string csv_header() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string table_header() const;
  [[nodiscard]] std::string table() const;

 private:
  struct Column {
    std::string_view name;
    double value;

    [[nodiscard]] std::size_t width() const;
  };

  std::int64_t step_;
  std::string stage_;
  std::string units_;
  std::vector<Column> columns_;
};

}  // namespace lanewise::app
