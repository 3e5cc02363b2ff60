#include <algorithm>
#include <cmath>
#include <numeric>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Dynamics/step_loop.hpp>

namespace lanewise {
namespace {

using detail::AnyPairField;
using detail::AtomLabel;
using detail::EnergySums;
using detail::Quantity;
using detail::StepControl;

void require_not_negative(double value, const std::string& name) {
  if (!(value >= 0) || !std::isfinite(value)) throw InvalidInput{name + " must be finite and not negative"};
}

/// Returns the skin.
double validate(const Device& device, const System& system, const LennardJones& potential,
                const SimulationOptions& options) {
  system.validate();
  potential.validate();
  if (system.masses.size() != potential.species.size()) {
    throw InvalidInput{"the system has " + std::to_string(system.masses.size()) + " species and the potential " +
                       std::to_string(potential.species.size())};
  }
  require_not_negative(options.time_step, "the time step");
  if (options.thermostat) {
    require_not_negative(options.thermostat->temperature, "the thermostat's temperature");
    require_not_negative(options.thermostat->friction, "the friction");
  }
  // Launches make a build dear beside a step where a GPU has few atoms, so it pays to build less often there.
  const bool launch_bound =
      std::ssize(system.positions) < std::int64_t{device.multiprocessors} * device.max_block_threads;
  const double skin = options.skin.value_or((launch_bound ? 0.24 : 0.18) * potential.cutoff);
  require_not_negative(skin, "the skin");
  return skin;
}

bool is_too_large_for_fixed_point(const Cell& cell, double cutoff) {
  return std::any_of(cell.vectors.begin(), cell.vectors.end(),
                     [&](Vec3d vector) { return length(vector) > WrappedGeometry::longest_edge * cutoff; });
}

}  // namespace

class Simulation::Engine {
 public:
  Engine(Stream stream, const System& system, const LennardJones& potential, const SimulationOptions& options)
      : stream_{std::move(stream)},
        options_{options},
        cell_{system.cell},
        skin_{validate(stream_.device(), system, potential, options)},
        atoms_{static_cast<int>(system.positions.size())},
        list_{stream_, cell_, potential.cutoff + skin_, atoms_,
              options.precision == Precision::full || is_too_large_for_fixed_point(cell_, potential.cutoff)},
        field_{make_field(potential)} {
    for (int atom = 0; atom < atoms_; ++atom) {
      const Vec3d position = system.positions[atom];
      if (!list_.grid().locate(position).valid)
        throw InvalidInput{"atom " + std::to_string(atom) + describe(detail::fault_of(position))};
    }
    upload_state(system, potential.cutoff);
    if (atoms_ == 0) return;
    run_to(0);
    if (const std::optional<int> atom = take_measurement(true)) {
      throw InvalidInput{"atom " + std::to_string(*atom) + " overlaps another: its energy or force is not finite"};
    }
  }

  void advance(std::int64_t steps) {
    if (steps < 0) throw InvalidInput{"the number of steps must not be negative"};
    if (steps > 0 && options_.time_step == 0) throw InvalidInput{"the time step must be positive to take steps"};
    if (atoms_ == 0) {
      control_.step += steps;
    } else {
      run_to(control_.step + steps);
    }
  }

  [[nodiscard]] const StepControl& control() const { return control_; }

  Observables measure() {
    ensure_measured();
    const int freedoms = 3 * (options_.thermostat ? atoms_ : atoms_ - 1);
    Observables result{totals_.potential, totals_.kinetic, totals_.virial};
    if (freedoms > 0) result.temperature = 2 * totals_.kinetic / (freedoms * options_.units.boltzmann);
    if (cell_.fully_periodic()) {
      result.pressure =
          options_.units.pressure_per_energy_density * (2 * totals_.kinetic + totals_.virial) / (3 * cell_.volume());
    }
    return result;
  }

  std::vector<Vec3d> fetch(Quantity quantity) {
    quantity == Quantity::positions ? throw_if_unstable() : ensure_measured();
    with_kernels([&](auto kernels) { kernels.publish(stream_, state_, list_.grid().cell, quantity); });
    return download(stream_, std::span{state_.spare.positions, static_cast<std::size_t>(atoms_)});
  }

 private:
  static constexpr int longest_cycle = 64;
  static constexpr std::int64_t most_queued_cycles = 256;

  template <class Visitor>
  void with_kernels(Visitor visitor) {
    dispatch(stream_.device().platform, [&]<Platform P>() { visitor(detail::StepKernels<P>{}); });
  }

  /// Device memory that lives as long as the engine.
  template <class T>
  T* keep(Buffer<T> buffer) {
    const auto owner = std::make_shared<Buffer<T>>(std::move(buffer));
    memory_.push_back(owner);
    return owner->data();
  }

  template <class T>
  T* per_atom(std::size_t arrays = 1) {
    return keep(Buffer<T>{stream_, arrays * atoms_});
  }

  template <class Geometry, class Terms>
  AnyPairField field_of(const Terms& terms, double cutoff) {
    using Field = PairField<Geometry, Terms>;
    state_.sites = per_atom<typename Field::Site>(3);
    return Field{Geometry{list_.grid()}, terms, static_cast<typename Field::Real>(cutoff * cutoff), list_.view(),
                 atoms_};
  }

  AnyPairField make_field(const LennardJones& potential) {
    const auto mixed = [&]<class Real>(Real) {
      return MixedTerms<Real>{keep(upload(stream_, term_table<Real>(potential))),
                              static_cast<int>(potential.species.size())};
    };
    if (options_.precision == Precision::full) return field_of<ImageGeometry<double>>(mixed(0.0), potential.cutoff);
    if (list_.has_images()) return field_of<ImageGeometry<float>>(mixed(0.0F), potential.cutoff);
    if (potential.species.size() > 1) return field_of<WrappedGeometry>(mixed(0.0F), potential.cutoff);
    return field_of<WrappedGeometry>(UniformTerms<float>{term_table<float>(potential).front()}, potential.cutoff);
  }

  void upload_state(const System& system, double cutoff) {
    const Langevin thermostat = options_.thermostat.value_or(Langevin{});
    const double retained = std::exp(-thermostat.friction * options_.time_step);
    std::vector<Inertia> inertias;
    for (const double given : system.masses) {
      const double mass = given * options_.units.energy_per_mass_speed2;
      const double variance = (1 - retained * retained) * options_.units.boltzmann * thermostat.temperature / mass;
      inertias.push_back({mass, options_.time_step / mass, std::sqrt(variance)});
    }
    std::vector<AtomLabel> labels(atoms_);
    for (int atom = 0; atom < atoms_; ++atom) labels[atom].id = atom;
    control_.rebuild = atoms_ > 0 ? 1 : 0;

    state_.control = keep(upload(stream_, std::span{&control_, 1}));
    state_.atoms = atoms_;
    state_.current = {keep(upload(stream_, system.positions)),
                      keep(upload(stream_, system.velocities.empty() ? std::vector<Vec3d>(atoms_) : system.velocities)),
                      keep(upload(stream_, labels))};
    state_.spare = {per_atom<Vec3d>(), per_atom<Vec3d>(), per_atom<AtomLabel>()};
    state_.types = system.masses.size() > 1 ? keep(upload(stream_, system.types)) : nullptr;
    state_.inertias = keep(upload(stream_, inertias));
    state_.integrator = {options_.time_step, retained, thermostat.seed};
    // Two atoms may each use half the skin, less the rounding of their displacements.
    const double free_path = skin_ / 2 - 1e-6 * (cutoff + skin_);
    state_.free_square = free_path > 0 ? free_path * free_path : -1;
    state_.runaway_square = cutoff * cutoff / 4;
    state_.forces = per_atom<Vec3d>();
    state_.sums = per_atom<EnergySums>();
  }

  void queue_cycle(int steps) {
    with_kernels([&](auto kernels) {
      stream_.when(&state_.control->rebuild, [&] {
        list_.sort(stream_, {state_.current.positions, static_cast<std::size_t>(atoms_)}, &state_.control->list);
        kernels.reorder(stream_, state_, field_, list_);
        list_.search(stream_, &state_.control->list);
      });
      kernels.take_steps(stream_, state_, field_, steps);
    });
  }

  /// Ends at `target`, with a list that is good for the positions there.
  void run_to(std::int64_t target) {
    throw_if_unstable();
    with_kernels([&](auto kernels) { kernels.aim(stream_, state_, target); });
    while (control_.step < target || control_.rebuild != 0) {
      const std::int64_t left = target - control_.step;
      if (left < cycle_steps_) {
        queue_cycle(static_cast<int>(left));
      } else {
        if (!cycle_) cycle_ = stream_.capture([&] { queue_cycle(cycle_steps_); });
        const std::int64_t cycles =
            std::min({left / cycle_steps_, most_queued_cycles, control_.step / cycle_steps_ + 1});
        for (std::int64_t cycle = 0; cycle < cycles; ++cycle) cycle_->replay();
      }
      read_control();
      if (control_.list.needed_capacity != 0) grow_list();
      throw_if_unstable();
      adapt_cycle();
    }
  }

  void read_control() {
    lanewise::copy(stream_, std::span{state_.control, 1}, std::span{&control_, 1});
    stream_.synchronize();
  }

  /// The atoms are in order already, so only the search is repeated.
  void grow_list() {
    cycle_.reset();
    list_.reserve(stream_, control_.list.needed_capacity);
    std::visit([&](auto& pairs) { pairs.list = list_.view(); }, field_);
    zero(stream_, std::span{&state_.control->list.needed_capacity, 1});
    list_.search(stream_, &state_.control->list);
    read_control();
  }

  /// A cycle a little longer than a list lasts wastes the fewest launches.
  void adapt_cycle() {
    constexpr int builds_to_judge = 4;
    const std::int64_t steps = control_.step - judged_.step;
    const std::int64_t builds = control_.builds - judged_.builds;
    if (builds < builds_to_judge && steps < std::int64_t{builds_to_judge} * longest_cycle) return;
    judged_ = control_;
    const auto lifetime =
        static_cast<int>(std::min<std::int64_t>(steps / std::max<std::int64_t>(builds, 1), longest_cycle));
    if (cycle_steps_ > lifetime + lifetime / 16 && cycle_steps_ <= lifetime + lifetime / 4 + 2) return;
    cycle_steps_ = lifetime + lifetime / 8 + 1;
    cycle_.reset();
  }

  [[noreturn]] void blow_up(int atom, const std::string& how) const {
    throw Unstable{"the run blew up at step " + std::to_string(control_.step) + ": atom " + std::to_string(atom) + " " +
                   how + ". Shorten the time step, or move overlapping atoms apart"};
  }

  void throw_if_unstable() {
    if (control_.runaway.found()) blow_up(control_.runaway.index(), "moved more than half the cutoff in one step");
    if (control_.list.bad_atom.found()) {
      throw Unstable{"the run stopped at step " + std::to_string(control_.step) +
                     ": an atom flew too far from the origin"};
    }
  }

  void ensure_measured() {
    throw_if_unstable();
    if (atoms_ == 0 || measured_step_ == control_.step) return;
    if (const std::optional<int> atom = take_measurement(false))
      blow_up(*atom, "has an energy or force that is not finite");
  }

  /// Returns an atom to blame if the result is not finite.
  std::optional<int> take_measurement(bool starting) {
    with_kernels([&](auto kernels) { kernels.measure(stream_, state_, field_, starting); });
    const auto partials = download(stream_, std::span(state_.sums, std::min(atoms_, detail::partial_sum_count)));
    totals_ = std::accumulate(partials.begin(), partials.end(), EnergySums{});
    measured_step_ = control_.step;
    if (std::isfinite(totals_.potential + totals_.virial + totals_.kinetic)) return std::nullopt;
    const std::vector<Vec3d> forces = fetch(Quantity::forces);
    measured_step_ = -1;
    const auto size = [](Vec3d force) { return std::isfinite(length(force)) ? length(force) : HUGE_VAL; };
    return std::max_element(forces.begin(), forces.end(), [&](Vec3d a, Vec3d b) { return size(a) < size(b); }) -
           forces.begin();
  }

  Stream stream_;
  SimulationOptions options_;
  Cell cell_;
  double skin_;
  int atoms_;
  std::vector<std::shared_ptr<void>> memory_;
  detail::StepState state_{};
  VerletList list_;
  AnyPairField field_;
  StepControl control_{};  // as last read
  StepControl judged_{};   // when the cycle's length was last judged
  int cycle_steps_ = 8;
  std::optional<Graph> cycle_;
  EnergySums totals_{};
  std::int64_t measured_step_ = -1;
};

Simulation::Simulation(const Stream& stream, const System& system, const LennardJones& potential,
                       const SimulationOptions& options)
    : engine_{std::make_unique<Engine>(stream, system, potential, options)} {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::advance(std::int64_t steps) { engine_->advance(steps); }
std::int64_t Simulation::step() const { return engine_->control().step; }
std::int64_t Simulation::list_builds() const { return engine_->control().builds; }
Observables Simulation::measure() { return engine_->measure(); }
std::vector<Vec3d> Simulation::positions() { return engine_->fetch(Quantity::positions); }
std::vector<Vec3d> Simulation::velocities() { return engine_->fetch(Quantity::velocities); }
std::vector<Vec3d> Simulation::forces() { return engine_->fetch(Quantity::forces); }

}  // namespace lanewise
