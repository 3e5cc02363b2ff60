/// @file
/// Selects atoms by their names and residues.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "run/input.hpp"
#include "run/input_value.hpp"

namespace lanewise::app {

/// Looks words up in an index, so that a long selection takes no more passes over the atoms than a short one.
class AtomSelector {
 public:
  /// The atoms or residues, counted from 0, that each word stands for, by its plain_spelling().
  using Index = std::map<std::string, std::vector<int>>;

  /// The molecules must outlive this.
  explicit AtomSelector(const Molecules& molecules);

  /// The atoms that a table's `atoms` and `residues` both match, in order and without virtual sites.
  /// @throws InvalidInput if a word matches nothing, or no atom is left.
  [[nodiscard]] std::vector<int> select(const InputValue& table) const;

 private:
  const Molecules& molecules_;
  Index atoms_;
  Index residues_;
};

}  // namespace lanewise::app
