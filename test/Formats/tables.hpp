/// @file
/// Reads the tables and lists that come with test data.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace lanewise::test {

/// The rows below the heading of a table.
inline std::vector<std::istringstream> table_rows(const std::filesystem::path& path) {
  std::ifstream table{path};
  std::vector<std::istringstream> rows;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) rows.emplace_back(line);
  BOOST_REQUIRE(!rows.empty());
  return rows;
}

}  // namespace lanewise::test
