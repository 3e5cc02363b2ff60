#include <algorithm>
#include <cmath>

#include <lanewise/Neighbors/list/list_rules.hpp>

namespace lanewise::detail {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw InvalidInput{otherwise};
}

}  // namespace

ListRules::ListRules(Stream& stream, NeighborOptions options) : options_{std::move(options)} {
  require(options_.skin >= 0 && std::isfinite(options_.skin), "the skin must be finite and not negative");
  upload_type_cutoffs(stream);
  require(options_.cutoff > 0 && std::isfinite(options_.cutoff), "the cutoff must be positive and finite");
  require(options_.cutoff > 1e-50 && options_.cutoff + options_.skin < 1e50,
          "the cutoff must lie between 1e-50 and 1e50");
  require(options_.nearest >= 0, "the number of nearest neighbours must not be negative");
  if (options_.nearest > 0) {
    require(!options_.half, "the nearest neighbours have no half list, since they are not mutual");
    require(options_.order != RowOrder::by_index, "the nearest neighbours come in the order by distance");
    options_.order = RowOrder::by_distance;
  }
  require(options_.skin == 0 || options_.order != RowOrder::by_distance,
          "an order by distance, and the nearest neighbours, change with every move and so cannot have a skin");
  require(options_.layout != ListLayout::compact || !stores_geometry(),
          "the compact layout has no vectors or distances");
  if (options_.skin > 0 && stores_geometry()) options_.shifts = true;  // to recompute them without a search
  if (options_.layout == ListLayout::compact) options_.shifts = false;
  rules_.cutoff_square = std::pow(options_.cutoff + options_.skin, 2);
  rules_.half = options_.half;
  rules_.nearest = options_.nearest > 0 ? options_.nearest : INT_MAX;
  exclusions_ = {stream, std::exchange(options_.exclusions, {})};
  rules_.exclusions = exclusions_.view();
}

void ListRules::upload_type_cutoffs(Stream& stream) {
  const std::vector<double>& cutoffs = options_.type_cutoffs;
  if (cutoffs.empty()) return;
  require(options_.cutoff == 0, "give either one cutoff or cutoffs by type");
  const auto types = static_cast<std::size_t>(std::lround(std::sqrt(cutoffs.size())));
  require(types * types == cutoffs.size(), "the cutoffs by type must form a square matrix");
  std::vector<double> squares;
  for (std::size_t i = 0; i < cutoffs.size(); ++i) {
    require(cutoffs[i] >= 0 && std::isfinite(cutoffs[i]), "each cutoff by type must be finite and not negative");
    symmetric_ &= cutoffs[i] == cutoffs[i % types * types + i / types];
    options_.cutoff = std::max(options_.cutoff, cutoffs[i]);
    squares.push_back(cutoffs[i] > 0 ? std::pow(cutoffs[i] + options_.skin, 2) : 0);
  }
  type_cutoff_squares_ = upload(stream, squares);
  rules_.type_cutoff_squares = type_cutoff_squares_.data();
  rules_.types = static_cast<int>(types);
}

void ListRules::check_against(const AtomInput& atoms, const AtomInput* queries) const {
  require(queries == nullptr || !options_.half, "a search with queries has no half list");
  require(queries != nullptr || symmetric_, "within one set of atoms, the cutoffs by type must be symmetric");
  const std::array counts{(queries != nullptr ? *queries : atoms).count, atoms.count};
  for (int side = 0; side < 2; ++side) {
    if (exclusions_.highest()[side] < counts[side]) continue;
    throw InvalidInput{"an exclusion names atom " + std::to_string(exclusions_.highest()[side]) + " of " +
                       std::to_string(counts[side])};
  }
  require(options_.layout != ListLayout::compact || atoms.count < 1 << 26,
          "the compact layout takes fewer than 2^26 atoms");
}

}  // namespace lanewise::detail
