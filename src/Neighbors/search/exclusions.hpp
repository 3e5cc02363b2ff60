/// @file
/// Pairs of atoms that a search leaves out.
#pragma once

#include <array>
#include <span>

#include <lanewise/Neighbors/search/bins.hpp>

namespace lanewise::detail {

/// For each atom below `atoms`, its rising entries: twice the other atom, plus 1 if that one came first.
struct ExclusionView {
  const int* offsets = nullptr;
  const int* entries = nullptr;
  int atoms = 0;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool excludes(int atom, int other, bool either_order) const {
    if (atom >= atoms) return false;
    const int end = offsets[atom + 1];
    const int found = lower_bound(entries, offsets[atom], end, 2 * other);
    return found < end && entries[found] <= 2 * other + (either_order ? 1 : 0);
  }
};

class Exclusions {
 public:
  Exclusions() = default;

  /// @throws InvalidInput if there are too many pairs, or one names no atom.
  Exclusions(Stream& stream, std::span<const std::array<int, 2>> pairs);

  [[nodiscard]] ExclusionView view() const { return {offsets_.data(), entries_.data(), atoms_}; }

  /// The highest atom that comes first in a pair, and the highest that comes second; -1 without pairs.
  [[nodiscard]] const std::array<int, 2>& highest() const { return highest_; }

 private:
  Buffer<int> offsets_;
  Buffer<int> entries_;
  int atoms_ = 0;
  std::array<int, 2> highest_{-1, -1};
};

}  // namespace lanewise::detail
