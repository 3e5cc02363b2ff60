// The molecules of a ForceField. Each step sums all forces, and then moves the atoms group by group.
#include <algorithm>
#include <cmath>

#include <lanewise/Dynamics/engine.hpp>
#include <lanewise/Dynamics/minimizer.hpp>
#include <lanewise/Dynamics/molecular_kernels.hpp>
#include <lanewise/Dynamics/molecules.hpp>
#include <lanewise/Dynamics/volume_moves.hpp>
#include <lanewise/Forces/molecular/molecular_forces.hpp>

namespace lanewise::detail {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw InvalidInput{otherwise};
}

void validate(const Coordinates& start, const ForceField& field, const SimulationOptions& options) {
  field.topology.validate();
  const int atoms = field.topology.atoms();
  require(atoms > 0, "the topology has no atoms");
  if (std::ssize(start.positions) != atoms) {
    throw InvalidInput{"the topology has " + std::to_string(atoms) + " atoms, but the coordinates have " +
                       std::to_string(start.positions.size())};
  }
  System{start.cell, start.positions, start.velocities, std::vector<int>(atoms), {1}}.validate();
  for (int atom = 0; atom < atoms; ++atom) {
    constexpr double farthest = 1e7;
    if (length(start.positions[atom]) > farthest)
      throw InvalidInput{"atom " + std::to_string(atom) + " lies more than 10^7 Angstrom from the origin"};
  }
  const bool periodic = start.cell.fully_periodic();
  require(periodic || start.cell.periodic == Cell{}.periodic,
          "a force field needs a cell that is periodic on all axes, or on none");
  require(field.cutoff >= 1 && field.cutoff <= 1000, "the cutoff must lie between 1 and 1,000 Angstrom");
  require(field.ewald_tolerance >= 1e-9 && field.ewald_tolerance <= 1e-2,
          "the Ewald tolerance must lie between 1e-9 and 1e-2");
  for (const Restraint& restraint : field.restraints) {
    require(restraint.atom >= 0 && restraint.atom < atoms, "a restraint names no atom");
    require(std::isfinite(length(restraint.position)), "a restraint's position is not finite");
    require_not_negative(restraint.stiffness, "a restraint's stiffness");
  }
  if (!options.barostat) return;
  require(periodic, "a barostat needs a periodic cell");
  require(options.thermostat && options.thermostat->temperature > 0, "a barostat needs a thermostat above 0 K");
  require(std::isfinite(options.barostat->pressure), "the pressure must be finite");
  require(options.barostat->interval > 0, "the barostat's interval must be positive");
}

/// Without a cell all pairs are listed, and a build only notices atoms that have flown too far.
double skin_for(const Coordinates& start, const SimulationOptions& options) {
  if (!start.cell.fully_periodic()) return 1000;
  return options.skin.value_or(2);
}

/// Without a cell nothing keeps the atoms near each other, and float32 positions would lose their digits.
bool is_double(const Coordinates& start, const SimulationOptions& options) {
  return options.precision == Precision::full || !start.cell.fully_periodic();
}

SimulationOptions in_real_units(SimulationOptions options) {
  options.units = constants::real_units;
  return options;
}

class MolecularEngine final : public Engine {
 public:
  MolecularEngine(const Stream& stream, const Coordinates& start, const ForceField& field,
                  const SimulationOptions& options, double skin)
      : Engine{stream, in_real_units(options), start.positions},
        forces_{stream_, field, start.cell, skin, is_double(start, options)},
        freedoms_{3 * (atoms_ - std::ssize(field.topology.virtual_sites) - (options.thermostat ? 0 : 1)) -
                  std::ssize(field.topology.constraints)},
        sums_{stream_, 1} {
    Groups groups = find_groups(field.topology);
    for (GroupShape& shape : groups.shapes) {
      for (Inertia& inertia : std::span(shape.inertias, shape.atoms)) inertia = inertia_of(inertia.mass);
    }
    const std::vector<Group> padded = in_whole_warps(groups, stream_.device().lanes);
    state_ = {device_control_,
              memory_.zeros<int>(most_steps_in_cycle),
              forces_.atoms(),
              memory_.zeros<Vec3d>(atoms_),
              memory_.copy_of(padded),
              static_cast<int>(padded.size()),
              memory_.copy_of(groups.shapes),
              integrator(),
              MoveLimits::of(field.cutoff, skin)};
    const Molecules molecules{field.topology};
    if (options.barostat) prepare_barostat(molecules, field.restraints);

    std::vector<Vec3d> positions = start.positions;
    molecules.make_whole(start.cell, positions);
    lanewise::copy(stream_, positions, per_atom(state_.atoms.positions));
    meet_constraints(stream_, state_);
    settle_with(start.velocities.empty() ? std::vector<Vec3d>(atoms_) : start.velocities);
    if (!trustworthy(evaluate({})))
      throw InvalidInput{
          "atom " + std::to_string(most_strained(read(&Readout::forces))) +
          " overlaps another so closely that its energy cannot be summed: move them 0.3 Angstrom apart, and minimise"};
    queue_steps(1);  // it is gated off, but loads its kernels, which could else fail in the middle of a step
  }

  Observables measure() override {
    const Totals totals = checked(evaluate({}));
    const EnergyTerms terms = terms_of(totals);
    const double kinetic = totals.of[kinetic_total];
    const double temperature =
        freedoms_ > 0 ? 2 * kinetic / (static_cast<double>(freedoms_) * options_.units.boltzmann) : 0;
    return {terms.total(), kinetic, totals.of[virial_total], temperature, std::nullopt, terms};
  }

  std::vector<Vec3d> fetch(Quantity quantity) override {
    throw_if_unstable();
    if (quantity == Quantity::positions) return download(stream_, per_atom(state_.atoms.positions));
    if (quantity == Quantity::velocities) return read(&Readout::velocities);
    std::vector<Vec3d> forces = read(&Readout::forces);
    if (const int atom = most_strained(forces); length(forces[atom]) > ForceSums::largest_part / 4)
      throw Unstable{"atom " + std::to_string(atom) +
                     " overlaps another: its force is too large to sum. Minimise first"};
    return forces;
  }

  [[nodiscard]] Cell cell() const override { return forces_.cell(); }

  Minimized minimize(const MinimizeOptions& options, const std::function<bool()>& proceeds) override {
    require(options.iterations >= 0, "the number of iterations must not be negative");
    require_not_negative(options.force_tolerance, "the force tolerance");
    const std::vector<Vec3d> first = fetch(Quantity::positions);
    const std::vector<Vec3d> velocities = fetch(Quantity::velocities);
    const auto landscape = [&](bool list_is_stale, Vec3d* forces) {
      list_is_stale ? rebuild_at(control().step) : forces_.follow_positions();
      return terms_of(evaluate({.forces = forces})).total();
    };
    Minimized result;
    try {
      result = detail::minimize(stream_, state_, landscape, options, proceeds);
    } catch (...) {
      lanewise::copy(stream_, first, per_atom(state_.atoms.positions));
      settle_with(velocities);
      throw;
    }
    settle_with(velocities);
    return result;
  }

  SimulationState save() override {
    return {control().step,
            cell(),
            fetch(Quantity::positions),
            download(stream_, per_atom(state_.velocities)),
            download(stream_, per_atom(state_.atoms.list_positions)),
            {},
            {},
            forces_.mesh(),
            volume_moves_.largest_change,
            volume_moves_.attempts,
            volume_moves_.acceptances,
            origin_};
  }

  void restore(const SimulationState& state) override {
    check_state(state);
    state.cell.validate();
    const auto [least, most] = std::minmax({state.mesh[0], state.mesh[1], state.mesh[2]});
    const double points = 1.0 * state.mesh[0] * state.mesh[1] * state.mesh[2];
    require(state.cell.fully_periodic() ? least > forces_.spline_order() && points < INT_MAX / 1.2
                                        : least == 0 && most == 0,
            "the state's mesh is out of range");
    require(!options_.barostat || (state.volume_step > 0 && state.volume_step <= VolumeMoves::limit),
            "the state has no barostat's step");
    begin_restoring(state);
    state_.integrator = integrator();
    forces_.set_cell(state.cell, state.mesh);
    last_move_ = state.step;
    volume_moves_ = {state.volume_step, state.attempts, state.acceptances};
    lanewise::copy(stream_, state.list_positions, per_atom(state_.atoms.positions));
    rebuild_at(state.step);
    lanewise::copy(stream_, state.positions, per_atom(state_.atoms.positions));
    lanewise::copy(stream_, state.velocities, per_atom(state_.velocities));
    forces_.follow_positions();
    stream_.synchronize();
    half_restored_ = false;
  }

 private:
  void queue_build() override { forces_.rebuild(&device_control_->list); }
  void queue_larger_search(int needed) override { forces_.grow_list(needed, &device_control_->list); }

  void queue_steps(int steps) override {
    if (steps > 0)
      with<ControlKernels>([&](auto kernels) { kernels.open_gates(stream_, device_control_, state_.gates); });
    for (int place = 0; place < steps; ++place) {
      forces_.add_forces(state_.gates + place);
      stream_.when(state_.gates + place, [&] {
        with<MolecularKernels>([&](auto kernels) { kernels.take_step(stream_, state_, place, steps); });
      });
    }
  }

  void advance_to(std::int64_t target) override {
    const std::optional<Barostat>& barostat = options_.barostat;
    if (!barostat) return run_to(target);
    for (std::int64_t due = round_up<std::int64_t>(last_move_ + 1, barostat->interval); due <= target;
         due += barostat->interval) {
      run_to(due);
      attempt_volume_move(*barostat);
    }
    run_to(target);
  }

  /// Starts anew from the positions, which meet the constraints, and velocities of the same instant.
  void settle_with(const std::vector<Vec3d>& velocities) {
    lanewise::copy(stream_, velocities, per_atom(state_.velocities));
    rebuild_at(control().step);
    evaluate({.steps_back = true});
  }

  Totals evaluate(const Readout& readout) {
    throw_if_unstable();
    const auto work = [&] {
      zero(stream_, sums_);
      forces_.add_forces_and_energies(sums_.data());
      with<MolecularKernels>([&](auto kernels) { kernels.measure(stream_, state_, readout, sums_.data()); });
    };
    const bool totals_alone = readout.forces == nullptr && readout.velocities == nullptr && !readout.steps_back;
    totals_alone ? queue_repeated(measurement_key, work) : work();
    Totals totals = download(stream_, sums_).front().read();
    forces_.complete(totals);
    return totals;
  }

  /// One of a measurement's arrays. A virtual site has zeros in it.
  std::vector<Vec3d> read(Vec3d* Readout::* array) {
    Buffer<Vec3d> found{stream_, static_cast<std::size_t>(atoms_)};
    zero(stream_, found);
    Readout readout;
    readout.*array = found.data();
    evaluate(readout);
    return download(stream_, found);
  }

  static bool trustworthy(const Totals& totals) {
    return std::all_of(totals.of, totals.of + virial_total,
                       [](double total) { return std::abs(total) < TotalSums::largest_part / 2; });
  }

  Totals checked(const Totals& totals) {
    if (!trustworthy(totals))
      blow_up(most_strained(read(&Readout::forces)), "has an energy or force that is not finite");
    return totals;
  }

  [[nodiscard]] EnergyTerms terms_of(const Totals& totals) const {
    const auto& of = totals.of;
    return {
        of[bond_total],      of[angle_total], of[dihedral_total], of[cmap_total],      of[lj14_total],
        of[coulomb14_total], of[lj_total],    of[coulomb_total],  of[restraint_total], forces_.dispersion_correction()};
  }

  /// Any point that moves with a molecule will do as its centre. Four of its atoms give one that every thread can find.
  /// Scaling a restrained molecule would strain its restraints, so it stays, and the others are scaled about it.
  void prepare_barostat(const Molecules& molecules, const std::vector<Restraint>& restraints) {
    std::vector<bool> is_held(atoms_);
    double stiffness = 0;
    for (const Restraint& restraint : restraints) {
      if (restraint.stiffness == 0) continue;
      is_held[restraint.atom] = true;
      stiffness += restraint.stiffness;
      fixed_point_ += restraint.stiffness / stiffness * (restraint.position - fixed_point_);
    }
    std::vector<Anchors> anchors(atoms_, Anchors::none());
    for (int molecule = 0; molecule < molecules.count(); ++molecule) {
      const auto members = std::span{molecules.atoms}.subspan(
          molecules.starts[molecule], molecules.starts[molecule + 1] - molecules.starts[molecule]);
      if (std::any_of(members.begin(), members.end(), [&](int atom) { return is_held[atom]; })) continue;
      ++free_molecules_;
      Anchors own{};
      for (std::size_t i = 0; i < std::size(own.atoms); ++i)
        own.atoms[i] = members[i * members.size() / std::size(own.atoms)];
      for (const int atom : members) anchors[atom] = own;
    }
    anchors_ = memory_.copy_of(anchors);
    before_move_ = memory_.zeros<Vec3d>(atoms_);
    // Near the spread of a liquid's volume.
    volume_moves_.largest_change = std::min(2 / std::sqrt(cell().volume()), VolumeMoves::limit);
  }

  void attempt_volume_move(const Barostat& barostat) {
    const auto energy = [&](const Totals& totals) {
      return terms_of(totals).total() + forces_.dispersion_correction();
    };
    const Cell old_cell = cell();
    if (const FftSize mesh = forces_.mesh_for_cell(); mesh != forces_.mesh()) {
      drop_graphs();
      forces_.set_cell(old_cell, mesh);
    }
    const double old_energy = energy(checked(evaluate({})));
    Langevin thermostat = options_.thermostat.value_or(Langevin{});
    thermostat.seed = state_.integrator.seed;
    const VolumeMoves::Trial trial =
        volume_moves_.propose(barostat, thermostat, control().step, old_cell.volume(), free_molecules_);
    const double factor = std::cbrt(trial.volume / old_cell.volume());
    Cell new_cell = old_cell;
    for (Vec3d& vector : new_cell.vectors) vector = factor * vector;
    lanewise::copy(stream_, per_atom(state_.atoms.positions), per_atom(before_move_));
    const auto undo = [&] {
      forces_.set_cell(old_cell, forces_.mesh());
      lanewise::copy(stream_, per_atom(before_move_), per_atom(state_.atoms.positions));
      rebuild_at(control().step);
    };
    bool accepted = false;
    try {
      forces_.set_cell(new_cell, forces_.mesh());
      with<MolecularKernels>([&](auto kernels) {
        kernels.scale(stream_, state_.atoms, before_move_, anchors_, fixed_point_, factor - 1);
      });
      rebuild_at(control().step);
      accepted = energy(evaluate({})) - old_energy <= trial.affordable;
    } catch (const Error&) {
      undo();
      throw;
    }
    last_move_ = control().step;
    volume_moves_.note(accepted);
    if (!accepted) undo();
  }

  MolecularForces forces_;
  std::int64_t freedoms_;
  Buffer<TotalSums> sums_;
  MolecularState state_{};
  VolumeMoves volume_moves_;
  std::int64_t last_move_ = 0;  // the step up to which the barostat has made its attempts
  const Anchors* anchors_ = nullptr;
  Vec3d* before_move_ = nullptr;
  Vec3d fixed_point_{};  // of the scaling
  int free_molecules_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_molecular_engine(const Stream& stream, const Coordinates& start, const ForceField& field,
                                              const SimulationOptions& options) {
  validate(start, field, options);
  return std::make_unique<MolecularEngine>(stream, start, field, options, skin_for(start, options));
}

}  // namespace lanewise::detail
