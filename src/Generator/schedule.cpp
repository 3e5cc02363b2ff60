#include <bit>

#include <lanewise/Generator/schedule.hpp>
#include <lanewise/Sorting/network.hpp>

namespace lanewise::generator::detail {
namespace {

class StepGatherer {
 public:
  explicit StepGatherer(StepLimits limits) : limits_{limits} {}

  void flip(int mask) {
    cleaning_.run = static_cast<int>(std::bit_floor(static_cast<unsigned>(mask)));
    if (mask < limits_.shuffle_lanes) {
      cleaning_.flip = mask;
    } else {
      open(2, cleaning_.run, mask);
    }
  }

  /// A trip through memory costs the same however many stages it does, so it takes all that fit.
  void half(int mask) {
    if (open_ && 2 * steps_.back().ways <= limits_.ways) {
      steps_.back().ways *= 2;
      steps_.back().gap = mask;
    } else if (mask >= limits_.shuffle_lanes) {
      open(2, mask);
    } else if (cleaning_.gap == 0) {
      cleaning_.gap = mask;
    }
  }

  void open(int ways, int gap, int flip = 0) {
    steps_.push_back({cleaning_.run, ways, gap, flip});
    open_ = true;
  }

  void clean() {
    steps_.push_back(cleaning_);
    cleaning_ = {.ways = 1};
    open_ = false;
  }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  StepLimits limits_;
  std::vector<Step> steps_;
  Step cleaning_{.ways = 1};
  bool open_ = false;
};

}  // namespace

std::vector<Step> merge_steps(int units, StepLimits limits) {
  StepGatherer gatherer{limits};
  for_each_merge_stage(
      units, units, [&](int mask) { gatherer.flip(mask); }, [&](int mask) { gatherer.half(mask); },
      [&] { gatherer.clean(); });
  return gatherer.steps();
}

std::vector<Step> clean_steps(int units, StepLimits limits) {
  StepGatherer gatherer{limits};
  // Once its columns are sorted, the rows of a bitonic sequence are bitonic and in order, whatever their number.
  const int row = 1 << std::countr_zero(static_cast<unsigned>(units));
  if (row < units) gatherer.open(units / row, row);
  for_each_half_stage(row, [&](int mask) { gatherer.half(mask); });
  gatherer.clean();
  return gatherer.steps();
}

}  // namespace lanewise::generator::detail
