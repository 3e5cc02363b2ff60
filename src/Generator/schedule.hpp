/// @file
/// The stages of Sorting/network.hpp, gathered into steps that each make one trip through memory.
///
/// A unit is what holds sorted keys between steps: a lane within a block, or a tile within a row.
#pragma once

#include <vector>

namespace lanewise::generator::detail {

/// With several `ways`, each thread takes a column: one item from each of that many units, `gap` apart. It runs the
/// cleaning network on them, which does all the stages between those units at once.
///
/// With one way, each unit cleans itself. Before that, lanes shuffle: the flip, and the half stages from `gap` down.
struct Step {
  int run;  ///< the units in each of the two runs that are being merged
  int ways;
  int gap;
  int flip;  ///< the mask of the flip stage that opens the step, or 0

  [[nodiscard]] bool cleans() const { return ways == 1; }

  /// The sets of `ways` units that there are among `units`, including those that reach past the end.
  [[nodiscard]] int clusters(int units) const { return (units + ways * gap - 1) / (ways * gap) * gap; }
};

struct StepLimits {
  int ways;
  int shuffle_lanes = 1;  ///< units that can meet without memory
};

/// The steps that merge `units` sorted units.
std::vector<Step> merge_steps(int units, StepLimits limits);

/// The steps that sort a bitonic sequence spread over `units` units.
std::vector<Step> clean_steps(int units, StepLimits limits);

}  // namespace lanewise::generator::detail
