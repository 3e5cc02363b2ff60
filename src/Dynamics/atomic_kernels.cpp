#include <lanewise/Dynamics/atomic_kernels.hpp>

namespace lanewise::detail {
namespace {

template <class Site>
LANEWISE_HOST_DEVICE Site* sites_at(const StepState& state, std::int64_t step) {
  return static_cast<Site*>(state.sites) + (step & 1) * state.atoms;
}

template <class Site>
LANEWISE_HOST_DEVICE Site* sites_at_build(const StepState& state) {
  return static_cast<Site*>(state.sites) + std::int64_t{2} * state.atoms;
}

struct GatherAndWrap {
  StepState state;
  Grid grid;
  const int* order;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    const int old = order[atom];
    const Vec3d position = state.current.positions[old];
    const Vec3i wrap = grid.locate(position).wrap;  // an open axis has a zero vector, so its wraps have no effect
    const AtomLabel label = state.current.labels[old];
    state.list_positions[old] = position;
    state.spare.positions[atom] = position - grid.cell.combine(wrap.as<double>());
    state.spare.velocities[atom] = state.current.velocities[old];
    const auto add = [](int total, int more, Vec3d vector) { return vector == Vec3d{} ? 0 : total + more; };
    state.spare.labels[atom] = {{add(label.wraps.x, wrap.x, grid.cell.x), add(label.wraps.y, wrap.y, grid.cell.y),
                                 add(label.wraps.z, wrap.z, grid.cell.z)},
                                label.id};
  }
};

template <class Geometry>
struct AdoptOrder {
  using Site = typename Geometry::Site;

  StepState state;
  Geometry geometry;
  bool built;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    const Vec3d position = state.spare.positions[atom];
    const Vec3d velocity = state.spare.velocities[atom];
    const AtomLabel label = state.spare.labels[atom];
    const Site site = geometry.site(position, state.types != nullptr ? state.types[label.id] : 0);
    Site* const sites = sites_at<Site>(state, state.control->step);
    state.current.positions[atom] = position;
    state.current.velocities[atom] = velocity;
    state.current.labels[atom] = label;
    sites[atom] = site;
    if (built) sites_at_build<Site>(state)[atom] = site;
  }
};

template <class Geometry>
struct TakeStep {
  using Site = typename Geometry::Site;
  static constexpr bool wants_energy = false;

  StepState state;
  Geometry geometry;
  int place_in_cycle;

  [[nodiscard]] LANEWISE_HOST_DEVICE const Site* sites() const {
    const std::int64_t step = state.control->step + place_in_cycle;
    return state.control->allows(place_in_cycle) ? sites_at<Site>(state, step) : nullptr;
  }

  LANEWISE_HOST_DEVICE void operator()(int atom, const Site& site, const AtomTotals& totals) const {
    const std::int64_t step = state.control->step + place_in_cycle;
    const auto id = [&] { return state.current.labels[atom].id; };
    const Site at_build = sites_at_build<Site>(state)[atom];
    Vec3d position = state.current.positions[atom];
    Vec3d velocity = state.current.velocities[atom];
    const Inertia& inertia = state.inertias[site.type];
    velocity += inertia.kick * totals.force;
    const Vec3d move = state.integrator.drift(velocity, inertia, id, step);
    position += move;
    const Site moved = geometry.site(position, site.type);
    state.current.positions[atom] = position;
    state.current.velocities[atom] = velocity;
    sites_at<Site>(state, step + 1)[atom] = moved;

    const auto drift = geometry.separation(at_build, moved);
    state.limits.check(state.control, step, dot(move, move), dot(drift, drift), id);
  }
};

template <class Site>
struct Measure {
  static constexpr bool wants_energy = true;

  StepState state;
  bool starting;

  [[nodiscard]] LANEWISE_HOST_DEVICE const Site* sites() const { return sites_at<Site>(state, state.control->step); }

  LANEWISE_HOST_DEVICE void operator()(int atom, const Site& site, const AtomTotals& totals) const {
    const Inertia inertia = state.inertias[site.type];
    const Vec3d half_kick = Integrator::half_kick(totals.force, inertia);
    Vec3d velocity = state.current.velocities[atom];
    if (starting) {
      state.current.velocities[atom] = velocity - half_kick;
    } else {
      velocity += half_kick;
    }
    state.forces[atom] = totals.force;
    state.sums[atom] = {totals.energy, totals.virial, 0.5 * inertia.mass * dot(velocity, velocity)};
  }
};

/// Adds every `stride`-th element onto each of the first `stride`, always in the same order.
struct FoldSums {
  EnergySums* sums;
  int count;
  int stride;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t first) const {
    EnergySums total = sums[first];
    for (std::int64_t index = first + stride; index < count; index += stride) total = total + sums[index];
    sums[first] = total;
  }
};

struct Publish {
  StepState state;
  Mat3<double> cell;
  Quantity quantity;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    const AtomLabel label = state.current.labels[atom];
    Vec3d& result = state.spare.positions[label.id];
    if (quantity == Quantity::positions) {
      result = state.current.positions[atom] + cell.combine(label.wraps.as<double>());
    } else if (quantity == Quantity::velocities) {
      const Inertia inertia = state.inertias[state.types != nullptr ? state.types[label.id] : 0];
      result = state.current.velocities[atom] + Integrator::half_kick(state.forces[atom], inertia);
    } else {
      result = state.forces[atom];
    }
  }
};

}  // namespace

template <Platform P>
void AtomicKernels<P>::gather_into_spare(Stream& stream, const StepState& state, const VerletList& list) {
  for_each<P>(stream, state.atoms, GatherAndWrap{state, list.grid(), list.order()});
}

template <Platform P>
void AtomicKernels<P>::adopt_spare(Stream& stream, const StepState& state, const AnyPairField& field, bool built) {
  std::visit(
      [&]<class Field>(const Field& pairs) {
        for_each<P>(stream, state.atoms, AdoptOrder<typename Field::Geometry>{state, pairs.geometry, built});
      },
      field);
}

template <Platform P>
void AtomicKernels<P>::take_steps(Stream& stream, const StepState& state, const AnyPairField& field, int steps) {
  std::visit(
      [&]<class Field>(const Field& pairs) {
        for (int place = 0; place < steps; ++place) {
          pair_pass<P>(stream, pairs, TakeStep<typename Field::Geometry>{state, pairs.geometry, place});
        }
      },
      field);
}

template <Platform P>
void AtomicKernels<P>::measure(Stream& stream, const StepState& state, const AnyPairField& field, bool starting) {
  std::visit([&]<class Field>(
                 const Field& pairs) { pair_pass<P>(stream, pairs, Measure<typename Field::Site>{state, starting}); },
             field);
  int count = state.atoms;
  for (const int stride : {partial_sum_count * 1024, partial_sum_count * 32, partial_sum_count}) {
    if (count > stride) for_each<P>(stream, stride, FoldSums{state.sums, std::exchange(count, stride), stride});
  }
}

template <Platform P>
void AtomicKernels<P>::publish(Stream& stream, const StepState& state, const Mat3<double>& cell, Quantity quantity) {
  for_each<P>(stream, state.atoms, Publish{state, cell, quantity});
}

template struct AtomicKernels<compiled_platform>;

}  // namespace lanewise::detail
