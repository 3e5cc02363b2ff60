/// @file
/// Checking a large sort without sorting again.
#pragma once

#include <algorithm>
#include <vector>

#include "bench.hpp"

namespace lanewise::bench {

/// Each value must be the position of its key, and the pairs must rise within each segment: a stable sort has one
/// answer. Keys alone must rise and keep their checksum.
template <class Key>
bool is_sorted_copy(const std::vector<Key>& in, const std::vector<Key>& out, const std::vector<std::uint32_t>& values,
                    const std::vector<int>& offsets) {
  std::int64_t faults = 0;
  const auto print = [](Key key) { return mix(static_cast<std::uint64_t>(std::hash<Key>{}(key))); };
  std::uint64_t checksum = 0;
  constexpr int piece = 1 << 16;
#pragma omp parallel for reduction(+ : faults, checksum)
  for (int first = 0; first < std::ssize(in); first += piece) {
    auto end = std::upper_bound(offsets.begin(), offsets.end(), first);
    for (int i = first; i < std::min<std::int64_t>(first + piece, std::ssize(in)); ++i) {
      while (*end <= i) ++end;
      checksum += (print(in[i]) - print(out[i])) * (2 * end[-1] + 1);
      const bool follows = i > end[-1];
      faults += follows && out[i] < out[i - 1];
      if (values.empty()) continue;
      const auto source = static_cast<int>(values[i]);
      faults += source < end[-1] || source >= *end || in[source] != out[i];
      faults += follows && out[i] == out[i - 1] && values[i] <= values[i - 1];
    }
  }
  return faults == 0 && checksum == 0;
}

}  // namespace lanewise::bench
