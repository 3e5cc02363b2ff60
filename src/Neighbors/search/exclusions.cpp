#include <algorithm>
#include <numeric>

#include <lanewise/Neighbors/search/exclusions.hpp>

namespace lanewise::detail {

Exclusions::Exclusions(Stream& stream, std::span<const std::array<int, 2>> pairs) {
  if (pairs.empty()) return;
  if (pairs.size() >= INT_MAX / 2) throw InvalidInput{"a list takes fewer than 2^30 exclusions"};
  std::vector<std::array<int, 2>> sides;
  for (const auto [first, second] : pairs) {
    if (std::min(first, second) < 0 || std::max(first, second) >= max_search_atoms) {
      throw InvalidInput{"the exclusion of " + std::to_string(first) + " and " + std::to_string(second) +
                         " names no atom"};
    }
    highest_ = {std::max(highest_[0], first), std::max(highest_[1], second)};
    sides.push_back({first, 2 * second});
    sides.push_back({second, 2 * first + 1});
  }
  std::sort(sides.begin(), sides.end());
  atoms_ = sides.back()[0] + 1;
  std::vector<int> offsets(atoms_ + 1);
  std::vector<int> entries;
  for (const auto [atom, entry] : sides) {
    ++offsets[atom + 1];
    entries.push_back(entry);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  offsets_ = upload(stream, offsets);
  entries_ = upload(stream, entries);
}

}  // namespace lanewise::detail
