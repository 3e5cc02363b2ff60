/// @file
/// A NeighborList's options, checked and laid out for the device.
#pragma once

#include <lanewise/Neighbors/list/list_sink.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

namespace lanewise::detail {

class ListRules {
 public:
  /// @throws InvalidInput
  ListRules(Stream& stream, NeighborOptions options);

  /// With `cutoff` the longest of all, and with what the other options imply.
  [[nodiscard]] const NeighborOptions& options() const { return options_; }
  [[nodiscard]] const PairRules& pair_rules() const { return rules_; }
  [[nodiscard]] bool is_matrix() const {
    return options_.layout == ListLayout::matrix || options_.layout == ListLayout::compact;
  }
  [[nodiscard]] bool stores_geometry() const { return options_.vectors || options_.distances; }

  /// @throws InvalidInput if the options do not suit these atoms.
  void check_against(const AtomInput& atoms, const AtomInput* queries) const;

 private:
  void upload_type_cutoffs(Stream& stream);

  NeighborOptions options_;
  PairRules rules_{};
  bool symmetric_ = true;

  Buffer<double> type_cutoff_squares_;
  Exclusions exclusions_;
};

}  // namespace lanewise::detail
