#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Dynamics/minimizer.hpp>
#include <lanewise/Dynamics/molecules.hpp>

namespace lanewise::detail {
namespace {

using Field = std::vector<Vec3d>;

constexpr std::size_t remembered_steps = 6;
constexpr double longest_move = 0.2;  ///< of any atom in one iteration, in Angstrom
constexpr int most_retreats = 12;

/// The sum does not depend on the number of threads.
double inner(const Field& a, const Field& b) {
  std::vector<double> sums(divide_up(std::ssize(a), host_grain));
  in_host_ranges(std::ssize(a), [&](std::int64_t begin, std::int64_t end) {
    double sum = 0;
    for (std::int64_t atom = begin; atom < end; ++atom) sum += dot(a[atom], b[atom]);
    sums[begin / host_grain] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void add(Field& target, double times, const Field& other) {
  in_host_ranges(std::ssize(target), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t atom = begin; atom < end; ++atom) target[atom] += times * other[atom];
  });
}

void scale(Field& field, double factor) {
  for (Vec3d& vector : field) vector = factor * vector;
}

struct Point {
  Field positions;
  Field forces;
  double energy;
};

struct PastStep {
  Field move;
  Field stiffening;  ///< the rise of the gradient
  double product;
};

/// The forces times the inverse Hessian that the past steps suggest.
Field direction_from(const std::deque<PastStep>& past, Field direction) {
  std::vector<double> weights(past.size());
  for (std::size_t i = past.size(); i-- > 0;) {
    weights[i] = inner(past[i].move, direction) / past[i].product;
    add(direction, -weights[i], past[i].stiffening);
  }
  constexpr double bond_stiffness = 1000;
  scale(direction, past.empty() ? 1 / bond_stiffness
                                : past.back().product / inner(past.back().stiffening, past.back().stiffening));
  for (std::size_t i = 0; i < past.size(); ++i)
    add(direction, weights[i] - inner(past[i].stiffening, direction) / past[i].product, past[i].move);
  return direction;
}

}  // namespace

Minimized minimize(const Groups& groups, const Landscape& landscape, Field& positions, const MinimizeOptions& options,
                   const std::function<bool()>& proceeds) {
  const auto evaluate = [&](Point& point) {
    point.energy = landscape(point.positions, point.forces);
    project_forces(groups, point.positions, point.forces);
  };
  const auto lower_along = [&](const Point& from, Field moves) -> std::optional<Point> {
    project_forces(groups, from.positions, moves);
    double longest_square = 0;
    for (const Vec3d move : moves) longest_square = std::max(longest_square, dot(move, move));
    scale(moves, std::min(1.0, longest_move / std::sqrt(longest_square)));
    for (int retreat = 0; retreat < most_retreats; ++retreat, scale(moves, 0.25)) {
      Point trial{from.positions, {}, 0};
      if (move_within_constraints(groups, trial.positions, moves) >= 0) continue;
      evaluate(trial);
      if (trial.energy < from.energy) return trial;
    }
    return std::nullopt;
  };

  Point point{positions, {}, 0};
  evaluate(point);
  std::deque<PastStep> past;
  Minimized result;
  for (;; ++result.iterations) {
    result.rms_force = std::sqrt(inner(point.forces, point.forces) / static_cast<double>(positions.size()));
    result.converged = result.rms_force <= options.force_tolerance;
    if (result.converged || result.iterations >= options.iterations || (proceeds && !proceeds())) break;
    std::optional<Point> next = lower_along(point, direction_from(past, point.forces));
    if (!next && past.empty()) break;  // rounding, or the cutoff's steps in the energy, hide any further descent
    if (!next) {
      past.clear();
      continue;
    }
    PastStep step{next->positions, point.forces, 0};
    add(step.move, -1, point.positions);
    for (const Group& group : groups.groups) {
      if (group.site >= 0) step.move[group.site] = {};
    }
    add(step.stiffening, -1, next->forces);
    step.product = inner(step.move, step.stiffening);
    if (step.product > 0) past.push_back(std::move(step));
    if (past.size() > remembered_steps) past.pop_front();
    point = std::move(*next);
  }
  positions = std::move(point.positions);
  return result;
}

}  // namespace lanewise::detail
