/// @file
/// The cases of test/data/neighbors.
#pragma once

#include <algorithm>
#include <array>

#include "Formats/tables.hpp"

namespace lanewise::test {

/// i, j and the shift.
using ListedPair = std::array<int, 5>;

inline std::filesystem::path pair_cases_dir() { return source_dir() / "test/data/neighbors"; }

/// A structure file with its exact full list.
struct PairCase {
  std::string name;
  std::string cutoff;

  [[nodiscard]] std::filesystem::path structure() const { return pair_cases_dir() / (name + ".xyz"); }
  [[nodiscard]] std::filesystem::path list() const { return pair_cases_dir() / (name + ".pairs"); }

  [[nodiscard]] std::vector<ListedPair> pairs(bool half = false) const {
    std::ifstream file{list()};
    BOOST_REQUIRE(file.is_open());
    std::vector<ListedPair> pairs;
    for (int i = 0, j = 0, x = 0, y = 0, z = 0; file >> i >> j >> x >> y >> z;) {
      if (!half || std::array{j, x, y, z} > std::array{i, 0, 0, 0}) pairs.push_back({i, j, x, y, z});
    }
    return pairs;
  }
};

inline std::vector<PairCase> pair_cases() {
  std::vector<PairCase> cases;
  for (auto& row : table_rows(pair_cases_dir() / "cases.tsv")) {
    PairCase& next = cases.emplace_back();
    row >> next.name >> next.cutoff;
  }
  return cases;
}

inline PairCase pair_case(const std::string& name) {
  const std::vector<PairCase> cases = pair_cases();
  return cases.at(std::ranges::find(cases, name, &PairCase::name) - cases.begin());
}

}  // namespace lanewise::test
