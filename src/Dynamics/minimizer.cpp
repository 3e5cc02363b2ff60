#include <algorithm>
#include <cmath>
#include <numeric>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/kept_memory.hpp>
#include <lanewise/Accelerator/peek.hpp>
#include <lanewise/Dynamics/minimizer.hpp>
#include <lanewise/Dynamics/minimizer_kernels.hpp>

namespace lanewise::detail {
namespace {

constexpr double longest_move = 0.2;  ///< of any atom in one iteration, in Angstrom
constexpr int most_retreats = 12;

/// What the host knows of the past steps.
class History {
 public:
  [[nodiscard]] bool empty() const { return past_.empty(); }
  [[nodiscard]] int free_slot() const { return free_slot_; }
  [[nodiscard]] double force_square() const { return products_[newest_][0].forces_forces; }

  void forget() { past_.clear(); }

  /// Takes note of the step in the free slot, given the parts of its products.
  void add(std::span<const StepProducts> parts) {
    const std::size_t each = parts.size() / step_slots;
    newest_ = free_slot_;
    for (int slot = 0; slot < step_slots; ++slot) {
      const auto own = parts.subspan(slot * each, each);
      products_[newest_][slot] = std::accumulate(own.begin(), own.end(), StepProducts{});
    }
    if (!(curvature(newest_) > 0)) return;
    past_.push_back(newest_);
    if (past_.size() == step_slots) past_.erase(past_.begin());
    free_slot_ = (newest_ + 1) % step_slots;
  }

  /// The forces times the inverse Hessian that the past steps suggest.
  [[nodiscard]] DirectionWeights direction() const {
    constexpr double bond_stiffness = 1000;
    if (past_.empty()) return {.forces = 1 / bond_stiffness};
    const auto& now = products_[newest_];
    std::vector<double> shares(past_.size());
    for (std::size_t i = past_.size(); i-- > 0;) {
      double along = now[past_[i]].move_forces;
      for (std::size_t j = i + 1; j < past_.size(); ++j) along -= shares[j] * between(i, j).move_newest;
      shares[i] = along / curvature(past_[i]);
    }
    const int last = past_.back();
    DirectionWeights weights{.forces = curvature(last) / products_[last][last].stiffening_newest};
    for (std::size_t i = 0; i < past_.size(); ++i) {
      double along = now[past_[i]].stiffening_forces;
      for (std::size_t j = 0; j < past_.size(); ++j) along -= shares[j] * between(i, j).stiffening_newest;
      along *= weights.forces;
      for (std::size_t j = 0; j < i; ++j) along += weights.moves[past_[j]] * between(i, j).move_newest;
      weights.moves[past_[i]] = shares[i] - along / curvature(past_[i]);
      weights.stiffenings[past_[i]] = -weights.forces * shares[i];
    }
    return weights;
  }

 private:
  [[nodiscard]] double curvature(int slot) const { return products_[slot][slot].move_newest; }

  /// The products of the older of two past steps with the newer.
  [[nodiscard]] const StepProducts& between(std::size_t i, std::size_t j) const {
    return products_[past_[std::max(i, j)]][past_[std::min(i, j)]];
  }

  std::vector<int> past_;  // their slots, from the oldest on
  int newest_ = 0;
  int free_slot_ = 0;
  StepProducts products_[step_slots][step_slots] = {};  // of each slot, from the time when the first was the newest
};

MoveStatus move(Stream& stream, const Descent& descent, double fraction) {
  zero(stream, std::span{descent.status, 1});
  dispatch(stream.device().platform,
           [&]<Platform P>() { MinimizerKernels<P>::move(stream, descent, longest_move, fraction); });
  return peek(stream, descent.status);
}

}  // namespace

void meet_constraints(Stream& stream, const MolecularState& state) {
  Buffer<MoveStatus> status{stream, 1};
  const FirstFault failed =
      move(stream, {.state = state, .status = status.data(), .positions = state.atoms.positions}, 0).failed;
  if (failed.found()) {
    throw InvalidInput{"atom " + std::to_string(failed.index()) +
                       " and its neighbours lie too far from their constrained distances"};
  }
}

Minimized minimize(Stream& stream, const MolecularState& state, const Landscape& landscape,
                   const MinimizeOptions& options, const std::function<bool()>& proceeds) {
  const std::size_t atoms = state.atoms.count;
  KeptMemory memory{stream};
  const Descent descent{state,
                        memory.zeros<MoveStatus>(1),
                        memory.zeros<Vec3d>(atoms),
                        memory.zeros<Vec3d>(atoms),
                        memory.zeros<Vec3d>(atoms),
                        memory.zeros<Vec3d>(atoms),
                        memory.zeros<unsigned long long>(1),
                        memory.zeros<Vec3f>(step_slots * atoms),
                        memory.zeros<Vec3f>(step_slots * atoms)};
  constexpr std::size_t most_parts = 128;
  Buffer<StepProducts> parts{stream, step_slots * std::min(divide_up<std::size_t>(atoms, 1024), most_parts)};
  const std::span lowest{descent.positions, atoms};
  const std::span on_trial{state.atoms.positions, atoms};

  History history;
  const auto accept = [&] {
    dispatch(stream.device().platform, [&]<Platform P>() {
      MinimizerKernels<P>::accept(stream, descent, history.free_slot());
      MinimizerKernels<P>::multiply(stream, descent, history.free_slot(), parts);
    });
    history.add(download(stream, parts));
  };
  lanewise::copy(stream, on_trial, lowest);  // so the first step has no length, and is not remembered
  double energy = landscape(true, descent.trial_forces);
  accept();

  const auto descends = [&] {
    zero(stream, std::span{descent.longest_square, 1});
    dispatch(stream.device().platform,
             [&]<Platform P>() { MinimizerKernels<P>::aim(stream, descent, history.direction()); });
    for (int retreat = 0; retreat < most_retreats; ++retreat) {
      const MoveStatus status = move(stream, descent, std::pow(0.25, retreat));
      if (status.failed.found()) continue;
      const double trial = landscape(status.stale != 0, descent.trial_forces);
      if (trial < energy) {
        energy = trial;
        return true;
      }
    }
    return false;
  };

  Minimized result;
  for (;; ++result.iterations) {
    result.rms_force = std::sqrt(history.force_square() / static_cast<double>(atoms));
    result.converged = result.rms_force <= options.force_tolerance;
    if (result.converged || result.iterations >= options.iterations || (proceeds && !proceeds())) break;
    if (descends()) {
      accept();
    } else if (history.empty()) {
      break;  // rounding, or the cutoff's steps in the energy, hide any further descent
    } else {
      history.forget();
    }
  }
  lanewise::copy(stream, lowest, on_trial);
  return result;
}

}  // namespace lanewise::detail
