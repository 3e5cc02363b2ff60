#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Dynamics/molecular_kernels.hpp>

namespace lanewise::detail {
namespace {

/// A group's atoms in registers, with a virtual site's force passed on to them.
template <class Size>
struct LoadedGroup {
  Vec3d positions[Size::atoms];
  Vec3d velocities[Size::atoms];
  Vec3d forces[Size::atoms];
  int sorted[Size::atoms];

  LANEWISE_HOST_DEVICE LoadedGroup(const MolecularState& state, const Group& group, const GroupShape& shape) {
    const MolecularAtoms& atoms = state.atoms;

    Size::for_each_atom([&](int member) {
      sorted[member] = atoms.placements[group.atoms[member]].sorted;
      positions[member] = atoms.positions[group.atoms[member]];
      velocities[member] = state.velocities[group.atoms[member]];
      prefetch(atoms.list_positions + group.atoms[member]);
    });
    Size::for_each_atom([&](int member) { forces[member] = atoms.forces.read(sorted[member]); });

    if constexpr (Size::atoms == 3) {
      if (group.site < 0) return;
      const Vec3d on_site = atoms.forces.read(atoms.placements[group.site].sorted);

      Size::for_each_atom([&](int member) {
        forces[member] += (member == 0 ? 1 - 2 * shape.site_weight : shape.site_weight) * on_site;
      });
    }
  }

  /// It comes after all loads, which could not pass its stores.
  LANEWISE_HOST_DEVICE void clear_forces(const MolecularAtoms& atoms, const Group& group) const {
    if (Size::atoms == 3 && group.site >= 0) atoms.forces.clear(atoms.placements[group.site].sorted);
    Size::for_each_atom([&](int member) { atoms.forces.clear(sorted[member]); });
  }
};

struct TakeStep : MolecularState {
  static constexpr int cpu_grain = 256;
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;

  int place_in_cycle;
  int cycle_steps;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    const Group group = groups[index];
    if (group.shape == Group::gap) return;
    const GroupShape& shape = shapes[group.shape];
    const std::int64_t step = control->step + place_in_cycle;
    visit_size(shape, [&]<class Size>(Size) { advance<Size>(group, shape, step); });
  }

 private:
  /// The middle scheme of Zhang and others (J. Phys. Chem. A 123, 6056), which without a thermostat is leapfrog.
  template <class Size>
  LANEWISE_HOST_DEVICE void advance(const Group& group, const GroupShape& shape, std::int64_t step) const {
    LoadedGroup<Size> own{*this, group, shape};
    const typename Size::Constraints constraints{shape.mobilities, own.positions};
    Size::for_each_atom(
        [&](int member) { own.velocities[member] += shape.inertias[member].kick * own.forces[member]; });
    if (integrator.retained != 1) constraints.project(own.velocities);
    Vec3d free_moves[Size::atoms];
    Vec3d moves[Size::atoms];
    Size::for_each_atom([&](int member) {
      moves[member] = free_moves[member] =
          integrator.drift(own.velocities[member], shape.inertias[member], [&] { return group.atoms[member]; }, step);
    });
    double move_square = constraints.constrain(shape.length_squares, moves) ? 0 : HUGE_VAL;
    double drift_square = 0;
    Placement placements[Size::atoms];
    Size::for_each_atom([&](int member) {
      own.positions[member] += moves[member];
      const Vec3d drift = own.positions[member] - atoms.list_positions[group.atoms[member]];
      drift_square = larger(drift_square, dot(drift, drift));
      move_square += dot(moves[member], moves[member]);
      placements[member] = atoms.placements[group.atoms[member]];
    });
    const double per_step = 1 / integrator.time_step;
    Size::for_each_atom([&](int member) {
      velocities[group.atoms[member]] = own.velocities[member] + per_step * (moves[member] - free_moves[member]);
      atoms.move(group.atoms[member], placements[member], own.positions[member]);
    });
    if constexpr (Size::atoms == 3) {
      if (group.site >= 0) {
        const Vec3d site = site_between(own.positions, shape.site_weight);
        const Vec3d drift = site - atoms.list_positions[group.site];
        drift_square = larger(drift_square, dot(drift, drift));
        atoms.move(group.site, atoms.placements[group.site], site);
      }
    }
    own.clear_forces(atoms, group);
    if (!limits.check(control, step, move_square, drift_square, [&] { return group.atoms[0]; })) return;
    LANEWISE_NO_UNROLL
    for (int later = place_in_cycle + 1; later < cycle_steps; ++later) store_relaxed(gates + later, 0);
  }
};

struct Measure : MolecularState {
  static constexpr int cpu_grain = 256;

  Readout readout;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index, Totals& totals) const {
    const Group group = groups[index];
    if (group.shape == Group::gap) return;
    const GroupShape& shape = shapes[group.shape];
    visit_size(shape, [&]<class Size>(Size) {
      LoadedGroup<Size> own{*this, group, shape};
      Vec3d shifted[Size::atoms];
      Size::for_each_atom([&](int member) {
        shifted[member] =
            own.velocities[member] +
            (readout.steps_back ? -1.0 : 1.0) * Integrator::half_kick(own.forces[member], shape.inertias[member]);
      });
      typename Size::Constraints{shape.mobilities, own.positions}.project(shifted);
      Size::for_each_atom([&](int member) {
        const int atom = group.atoms[member];
        if (readout.forces != nullptr) readout.forces[atom] = own.forces[member];
        if (readout.velocities != nullptr) readout.velocities[atom] = shifted[member];
        if (readout.steps_back) velocities[atom] = shifted[member];
        // A thermostat gives its temperature to the velocities between steps, which at long steps are the faster.
        const Vec3d velocity = integrator.retained != 1 ? own.velocities[member] : shifted[member];
        totals.of[kinetic_total] += 0.5 * shape.inertias[member].mass * dot(velocity, velocity);
      });
      own.clear_forces(atoms, group);
    });
  }
};

struct ScaleMolecules {
  Vec3d* positions;
  const Vec3d* before;
  const Anchors* anchors;
  Vec3d fixed_point;
  double growth;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    const Anchors own = anchors[atom];
    if (own.atoms[0] < 0) return;
    Vec3d sum{};
    LANEWISE_UNROLL
    for (const int anchor : own.atoms) sum += before[anchor];
    positions[atom] = before[atom] + growth * (0.25 * sum - fixed_point);
  }
};

}  // namespace

template <Platform P>
void MolecularKernels<P>::take_step(Stream& stream, const MolecularState& state, int place_in_cycle, int cycle_steps) {
  for_each<P>(stream, state.group_count, TakeStep{state, place_in_cycle, cycle_steps});
}

template <Platform P>
void MolecularKernels<P>::measure(Stream& stream, const MolecularState& state, const Readout& readout,
                                  TotalSums* sums) {
  sum_each<P>(stream, state.group_count, Measure{state, readout}, sums);
}

template <Platform P>
void MolecularKernels<P>::scale(Stream& stream, const MolecularAtoms& atoms, const Vec3d* before,
                                const Anchors* anchors, Vec3d fixed_point, double growth) {
  for_each<P>(stream, atoms.count, ScaleMolecules{atoms.positions, before, anchors, fixed_point, growth});
}

template struct MolecularKernels<compiled_platform>;

}  // namespace lanewise::detail
