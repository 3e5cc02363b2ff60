// Lennard-Jones atoms. They are kept in the list's order, and one kernel sums an atom's forces and moves it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <lanewise/Dynamics/atomic_kernels.hpp>

namespace lanewise::detail {
namespace {

/// Returns the skin.
double validate(const Device& device, const System& system, const LennardJones& potential,
                const SimulationOptions& options) {
  system.validate();
  potential.validate();
  if (system.masses.size() != potential.species.size()) {
    throw InvalidInput{"the system has " + std::to_string(system.masses.size()) + " species and the potential " +
                       std::to_string(potential.species.size())};
  }
  if (options.barostat) throw InvalidInput{"a barostat needs a ForceField"};
  // Launches make a build dear beside a step where a GPU has few atoms, so it pays to build less often there.
  const bool launch_bound =
      std::ssize(system.positions) < std::int64_t{device.multiprocessors} * device.max_block_threads;
  return options.skin.value_or((launch_bound ? 0.24 : 0.18) * potential.cutoff);
}

bool is_too_large_for_fixed_point(const Cell& cell, double cutoff) {
  return std::any_of(cell.vectors.begin(), cell.vectors.end(),
                     [&](Vec3d vector) { return length(vector) > WrappedGeometry::longest_edge * cutoff; });
}

class AtomicEngine final : public Engine {
 public:
  AtomicEngine(const Stream& stream, const System& system, const LennardJones& potential,
               const SimulationOptions& options, double skin)
      : Engine{stream, options, system.positions},
        cell_{system.cell},
        list_{stream_, cell_, potential.cutoff + skin, atoms_,
              options.precision == Precision::full || is_too_large_for_fixed_point(cell_, potential.cutoff)},
        field_{make_field(potential)} {
    for (int atom = 0; atom < atoms_; ++atom) {
      const Vec3d position = system.positions[atom];
      if (!list_.grid().locate(position).valid)
        throw InvalidInput{"atom " + std::to_string(atom) + describe(fault_of(position))};
    }
    upload_state(system);
    state_.limits = MoveLimits::of(potential.cutoff, skin);
    if (atoms_ == 0) return;
    rebuild_at(0);
    if (const std::optional<int> atom = take_measurement(true)) {
      throw InvalidInput{"atom " + std::to_string(*atom) + " overlaps another: its energy or force is not finite"};
    }
  }

  Observables measure() override {
    ensure_measured();
    const int freedoms = 3 * (options_.thermostat ? atoms_ : atoms_ - 1);
    Observables result{totals_.potential, totals_.kinetic, totals_.virial};
    result.terms.lj = totals_.potential;
    if (freedoms > 0) result.temperature = 2 * totals_.kinetic / (freedoms * options_.units.boltzmann);
    if (cell_.fully_periodic()) {
      result.pressure =
          options_.units.pressure_per_energy_density * (2 * totals_.kinetic + totals_.virial) / (3 * cell_.volume());
    }
    return result;
  }

  std::vector<Vec3d> fetch(Quantity quantity) override {
    quantity == Quantity::positions ? throw_if_unstable() : ensure_measured();
    with<AtomicKernels>([&](auto kernels) { kernels.publish(stream_, state_, list_.grid().cell, quantity); });
    return download(stream_, per_atom(state_.spare.positions));
  }

  [[nodiscard]] Cell cell() const override { return cell_; }

  Minimized minimize(const MinimizeOptions& /*options*/, const std::function<bool()>& /*proceeds*/) override {
    throw InvalidInput{"minimisation needs a ForceField"};
  }

  SimulationState save() override {
    throw_if_unstable();
    SimulationState state{control().step, cell_, download(stream_, per_atom(state_.current.positions)),
                          download(stream_, per_atom(state_.current.velocities)),
                          download(stream_, per_atom(state_.list_positions))};
    state.origin = origin_;
    for (const AtomLabel label : download(stream_, std::span(state_.current.labels, atoms_))) {
      state.ids.push_back(label.id);
      state.wraps.push_back(label.wraps);
    }
    return state;
  }

  /// The last build is repeated, from the positions and in the order that it had.
  void restore(const SimulationState& state) override {
    check_state(state);
    std::vector<int> numbers(atoms_);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::vector<int> ids = state.ids;
    std::sort(ids.begin(), ids.end());
    if (ids != numbers || state.wraps.size() != ids.size())
      throw InvalidInput{"the state does not name each atom once"};
    if (state.cell.vectors != cell_.vectors) throw InvalidInput{"the state has another cell"};
    std::vector<AtomLabel> labels(atoms_);
    for (int place = 0; place < atoms_; ++place) labels[place] = {state.wraps[place], state.ids[place]};
    begin_restoring(state);
    state_.integrator = integrator();
    lanewise::copy(stream_, state.list_positions, per_atom(state_.current.positions));
    rebuild_at(state.step);
    lanewise::copy(stream_, state.positions, per_atom(state_.spare.positions));
    lanewise::copy(stream_, state.velocities, per_atom(state_.spare.velocities));
    lanewise::copy(stream_, labels, std::span(state_.spare.labels, atoms_));
    with<AtomicKernels>([&](auto kernels) { kernels.adopt_spare(stream_, state_, field_, false); });
    stream_.synchronize();
    measured_step_ = -1;
    half_restored_ = false;
  }

 private:
  template <class Geometry, class Terms>
  AnyPairField field_of(const Terms& terms, double cutoff) {
    using Field = PairField<Geometry, Terms>;
    state_.sites = memory_.zeros<typename Field::Site>(std::size_t{3} * atoms_);
    return Field{Geometry{list_.grid()}, terms, static_cast<typename Field::Real>(cutoff * cutoff), list_.view(),
                 atoms_};
  }

  AnyPairField make_field(const LennardJones& potential) {
    const auto mixed = [&]<class Real>(Real) {
      return MixedTerms<Real>{memory_.copy_of(term_table<Real>(potential)), static_cast<int>(potential.species.size())};
    };
    if (options_.precision == Precision::full) return field_of<ImageGeometry<double>>(mixed(0.0), potential.cutoff);
    if (list_.has_images()) return field_of<ImageGeometry<float>>(mixed(0.0F), potential.cutoff);
    if (potential.species.size() > 1) return field_of<WrappedGeometry>(mixed(0.0F), potential.cutoff);
    return field_of<WrappedGeometry>(UniformTerms<float>{term_table<float>(potential).front()}, potential.cutoff);
  }

  void upload_state(const System& system) {
    std::vector<Inertia> inertias;
    inertias.reserve(system.masses.size());
    for (const double mass : system.masses) inertias.push_back(inertia_of(mass));
    std::vector<AtomLabel> labels(atoms_);
    for (int atom = 0; atom < atoms_; ++atom) labels[atom].id = atom;

    state_.control = device_control_;
    state_.atoms = atoms_;
    state_.current = {memory_.copy_of(system.positions),
                      system.velocities.empty() ? memory_.zeros<Vec3d>(atoms_) : memory_.copy_of(system.velocities),
                      memory_.copy_of(labels)};
    state_.spare = {memory_.zeros<Vec3d>(atoms_), memory_.zeros<Vec3d>(atoms_), memory_.zeros<AtomLabel>(atoms_)};
    state_.list_positions = memory_.zeros<Vec3d>(atoms_);
    state_.types = system.masses.size() > 1 ? memory_.copy_of(system.types) : nullptr;
    state_.inertias = memory_.copy_of(inertias);
    state_.integrator = integrator();
    state_.forces = memory_.zeros<Vec3d>(atoms_);
    state_.sums = memory_.zeros<EnergySums>(atoms_);
  }

  void queue_build() override {
    list_.sort(stream_, per_atom(state_.current.positions), &state_.control->list);
    with<AtomicKernels>([&](auto kernels) {
      kernels.gather_into_spare(stream_, state_, list_);
      kernels.adopt_spare(stream_, state_, field_, true);
    });
    list_.search(stream_, &state_.control->list);
  }

  void queue_larger_search(int needed) override {
    list_.reserve(stream_, needed);
    std::visit([&](auto& pairs) { pairs.list = list_.view(); }, field_);
    list_.search(stream_, &state_.control->list);
  }

  void queue_steps(int steps) override {
    with<AtomicKernels>([&](auto kernels) { kernels.take_steps(stream_, state_, field_, steps); });
  }

  void ensure_measured() {
    throw_if_unstable();
    if (atoms_ == 0 || measured_step_ == control().step) return;
    if (const std::optional<int> atom = take_measurement(false))
      blow_up(*atom, "has an energy or force that is not finite");
  }

  /// Returns an atom to blame if the result is not finite.
  std::optional<int> take_measurement(bool starting) {
    with<AtomicKernels>([&](auto kernels) { kernels.measure(stream_, state_, field_, starting); });
    const auto partials = download(stream_, std::span(state_.sums, std::min(atoms_, partial_sum_count)));
    totals_ = std::accumulate(partials.begin(), partials.end(), EnergySums{});
    measured_step_ = control().step;
    if (std::isfinite(totals_.potential + totals_.virial + totals_.kinetic)) return std::nullopt;
    const std::vector<Vec3d> forces = fetch(Quantity::forces);
    measured_step_ = -1;
    return most_strained(forces);
  }

  Cell cell_;
  StepState state_{};
  VerletList list_;
  AnyPairField field_;
  EnergySums totals_{};
  std::int64_t measured_step_ = -1;
};

}  // namespace

std::unique_ptr<Engine> make_atomic_engine(const Stream& stream, const System& system, const LennardJones& potential,
                                           const SimulationOptions& options) {
  return std::make_unique<AtomicEngine>(stream, system, potential, options,
                                        validate(stream.device(), system, potential, options));
}

}  // namespace lanewise::detail
