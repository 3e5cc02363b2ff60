#include <lanewise/Accelerator/block.hpp>
#include <lanewise/Dynamics/minimizer_kernels.hpp>

namespace lanewise::detail {
namespace {

struct GroupWork : Descent {
  static constexpr int cpu_grain = 256;
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;

  /// Calls `visit(size, group, shape, own, constraints)`, where `own` is the group's part of `all_positions`.
  template <class Visit>
  LANEWISE_HOST_DEVICE void with_group(std::int64_t index, const Vec3d* all_positions, Visit visit) const {
    const Group group = state.groups[index];
    if (group.shape == Group::gap) return;
    const GroupShape& shape = state.shapes[group.shape];
    visit_size(shape, [&]<class Size>(Size size) {
      const double mobilities[GroupShape::most_atoms] = {1, 1, 1, 1, 1};
      Vec3d own[Size::atoms];
      Size::for_each_atom([&](int member) { own[member] = all_positions[group.atoms[member]]; });
      visit(size, group, shape, own, typename Size::Constraints{mobilities, own});
    });
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t in_slot(int slot, int atom) const {
    return std::int64_t{slot} * state.atoms.count + atom;
  }
};

struct Aim : GroupWork {
  DirectionWeights weights;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    with_group(index, positions,
               [&]<class Size>(Size, const Group& group, const GroupShape&, auto&, const auto& constraints) {
                 Vec3d own[Size::atoms];
                 Size::for_each_atom([&](int member) { own[member] = weighted_sum(group.atoms[member]); });
                 constraints.project(own);
                 double square = 0;
                 Size::for_each_atom([&](int member) {
                   direction[group.atoms[member]] = own[member];
                   square = larger(square, dot(own[member], own[member]));
                 });
                 const auto bits = reinterpret<unsigned long long>(square);  // positive numbers order as their bits do
                 if (bits > load_relaxed(longest_square)) atomic_max(longest_square, bits);
               });
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d weighted_sum(int atom) const {
    Vec3d sum = weights.forces * forces[atom];
    LANEWISE_UNROLL
    for (int slot = 0; slot < step_slots; ++slot) {
      sum += weights.moves[slot] * moves[in_slot(slot, atom)].as<double>() +
             weights.stiffenings[slot] * stiffenings[in_slot(slot, atom)].as<double>();
    }
    return sum;
  }
};

struct Move : GroupWork {
  double longest;
  double fraction;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    with_group(index, positions,
               [&]<class Size>(Size, const Group& group, const GroupShape& shape, auto& own, const auto& constraints) {
                 Vec3d steps[Size::atoms] = {};
                 if (direction != nullptr) {
                   const double scale =
                       fraction * smaller(1.0, longest / std::sqrt(reinterpret<double>(*longest_square)));
                   Size::for_each_atom([&](int member) { steps[member] = scale * direction[group.atoms[member]]; });
                 }
                 if (!constraints.constrain(shape.length_squares, steps)) status->failed.report(group.atoms[0]);
                 Size::for_each_atom([&](int member) { place(group.atoms[member], own[member] += steps[member]); });
                 if constexpr (Size::atoms == 3) {
                   if (group.site >= 0) place(group.site, site_between(own, shape.site_weight));
                 }
               });
  }

 private:
  LANEWISE_HOST_DEVICE void place(int atom, Vec3d position) const {
    state.atoms.positions[atom] = position;
    const Vec3d drift = position - state.atoms.list_positions[atom];
    if (!(dot(drift, drift) <= state.limits.free_square)) store_relaxed(&status->stale, 1);
  }
};

struct Accept : GroupWork {
  int slot;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    with_group(index, state.atoms.positions,
               [&]<class Size>(Size, const Group& group, const GroupShape&, auto& own, const auto& constraints) {
                 Vec3d free[Size::atoms];
                 Size::for_each_atom([&](int member) { free[member] = trial_forces[group.atoms[member]]; });
                 constraints.project(free);
                 Size::for_each_atom([&](int member) {
                   const int atom = group.atoms[member];
                   moves[in_slot(slot, atom)] = Vec3d{own[member] - positions[atom]}.as<float>();
                   stiffenings[in_slot(slot, atom)] = Vec3d{forces[atom] - free[member]}.as<float>();
                   positions[atom] = own[member];
                   forces[atom] = free[member];
                 });
                 if (group.site >= 0) positions[group.site] = state.atoms.positions[group.site];
               });
  }
};

/// A block, or a thread of the CPU, takes a part.
struct Multiply : GroupWork {
  static constexpr int cpu_grain = 1;

  int newest_slot;
  int slot_parts;
  StepProducts* parts;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t part) const { parts[part] = sum_of(static_cast<int>(part), 0, 1); }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const StepProducts sum = block_reduce(context, shared<StepProducts>(context),
                                          sum_of(context.block(), context.thread(), context.threads()));
    if (context.thread() == 0) parts[context.block()] = sum;
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE StepProducts sum_of(int part, int first, int stride) const {
    const int slot = part / slot_parts;
    const int share = divide_up(state.atoms.count, slot_parts);
    const int begin = part % slot_parts * share;
    StepProducts sum{};
    for (int atom = begin + first; atom < smaller(begin + share, state.atoms.count); atom += stride) {
      const Vec3d move = moves[in_slot(slot, atom)].as<double>();
      const Vec3d stiffening = stiffenings[in_slot(slot, atom)].as<double>();
      const Vec3d newest = stiffenings[in_slot(newest_slot, atom)].as<double>();
      const Vec3d force = forces[atom];
      sum = sum + StepProducts{dot(move, force), dot(stiffening, force), dot(move, newest), dot(stiffening, newest),
                               dot(force, force)};
    }
    return sum;
  }
};

}  // namespace

template <Platform P>
void MinimizerKernels<P>::aim(Stream& stream, const Descent& descent, const DirectionWeights& weights) {
  for_each<P>(stream, descent.state.group_count, Aim{{descent}, weights});
}

template <Platform P>
void MinimizerKernels<P>::move(Stream& stream, const Descent& descent, double longest, double fraction) {
  for_each<P>(stream, descent.state.group_count, Move{{descent}, longest, fraction});
}

template <Platform P>
void MinimizerKernels<P>::accept(Stream& stream, const Descent& descent, int slot) {
  for_each<P>(stream, descent.state.group_count, Accept{{descent}, slot});
}

template <Platform P>
void MinimizerKernels<P>::multiply(Stream& stream, const Descent& descent, int newest_slot,
                                   std::span<StepProducts> parts) {
  const Multiply kernel{{descent}, newest_slot, static_cast<int>(parts.size()) / step_slots, parts.data()};
  if constexpr (P == Platform::cpu) {
    for_each<P>(stream, std::ssize(parts), kernel);
  } else {
    launch<P>(stream, {std::ssize(parts), Multiply::max_threads, max_block_warps * sizeof(StepProducts)}, kernel);
  }
}

template struct MinimizerKernels<compiled_platform>;

}  // namespace lanewise::detail
