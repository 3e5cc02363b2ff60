#include <algorithm>
#include <cmath>

#include <lanewise/Accelerator/peek.hpp>
#include <lanewise/Dynamics/engine.hpp>

namespace lanewise::detail {
namespace {

constexpr int longest_lifetime = 64;
constexpr std::int64_t most_queued_cycles = 256;

}  // namespace

void require_not_negative(double value, const std::string& name) {
  if (!(value >= 0) || !std::isfinite(value)) throw InvalidInput{name + " must be finite and not negative"};
}

Engine::Engine(Stream stream, const SimulationOptions& options, std::span<const Vec3d> first_positions)
    : stream_{std::move(stream)},
      options_{options},
      atoms_{static_cast<int>(first_positions.size())},
      memory_{stream_},
      device_control_{memory_.zeros<StepControl>(1)},
      origin_{digest_of(first_positions)} {
  require_not_negative(options.time_step, "the time step");
  require_not_negative(options.skin.value_or(0), "the skin");
  if (options.thermostat) {
    require_not_negative(options.thermostat->temperature, "the thermostat's temperature");
    require_not_negative(options.thermostat->friction, "the friction");
  }
}

Integrator Engine::integrator() const {
  const Langevin thermostat = options_.thermostat.value_or(Langevin{});
  return {options_.time_step, std::exp(-thermostat.friction * options_.time_step), thermostat.seed ^ origin_};
}

Inertia Engine::inertia_of(double mass) const {
  const double retained = integrator().retained;
  const double inertia = mass * options_.units.energy_per_mass_speed2;
  const double temperature = options_.thermostat.value_or(Langevin{}).temperature;
  return {inertia, options_.time_step / inertia,
          std::sqrt((1 - retained * retained) * options_.units.boltzmann * temperature / inertia)};
}

void Engine::advance(std::int64_t steps) {
  if (steps < 0) throw InvalidInput{"the number of steps must not be negative"};
  if (steps > 0 && options_.time_step == 0) throw InvalidInput{"the time step must be positive to take steps"};
  if (atoms_ == 0) {
    control_.step += steps;
  } else {
    advance_to(control_.step + steps);
  }
}

void Engine::queue_repeated(int key, const std::function<void()>& work) {
  const auto [place, is_new] = graphs_.try_emplace(key);
  if (is_new) return work();
  std::unique_ptr<Graph>& graph = place->second;
  if (!graph) graph = std::make_unique<Graph>(stream_.capture(work));
  graph->replay();
}

void Engine::queue_cycle(int steps) {
  queue_repeated(steps, [&] {
    stream_.when(&device_control_->rebuild, [&] { queue_build(); });
    queue_steps(steps);
    with<ControlKernels>([&](auto kernels) { kernels.end_cycle(stream_, device_control_, steps); });
  });
}

void Engine::run_to(std::int64_t target) {
  throw_if_unstable();
  grow_list_if_full();  // in case the last attempt ran out of memory
  with<ControlKernels>([&](auto kernels) { kernels.aim(stream_, device_control_, target); });
  while (control_.step < target || control_.rebuild != 0) {
    const std::int64_t left = target - control_.step;
    const std::int64_t cycles = std::min({left / cycle_steps_, most_queued_cycles, control_.step / cycle_steps_ + 1});
    for (std::int64_t cycle = 0; cycle < cycles; ++cycle) queue_cycle(cycle_steps_);
    if (const std::int64_t rest = left - cycles * cycle_steps_; rest < cycle_steps_ && (rest > 0 || cycles == 0))
      queue_cycle(static_cast<int>(rest));
    read_control();
    grow_list_if_full();
    throw_if_unstable();
    adapt_cycle();
  }
}

void Engine::grow_list_if_full() {
  if (control_.list.needed_capacity == 0) return;
  drop_graphs();
  zero(stream_, std::span{&device_control_->list.needed_capacity, 1});
  queue_larger_search(control_.list.needed_capacity);
  read_control();
}

void Engine::rebuild_at(std::int64_t step) {
  judged_.step += step - control_.step;
  ++judged_.builds;  // this one says nothing of how long a list lasts
  control_ = {.step = step, .builds = control_.builds, .rebuild = atoms_ > 0 ? 1 : 0};
  lanewise::copy(stream_, std::span{&control_, 1}, std::span{device_control_, 1});
  run_to(step);
}

void Engine::read_control() { control_ = peek(stream_, device_control_); }

/// A cycle a little longer than a list lasts wastes the fewest launches.
void Engine::adapt_cycle() {
  constexpr int builds_to_judge = 6;
  const std::int64_t steps = control_.step - judged_.step;
  const std::int64_t builds = control_.builds - judged_.builds;
  if (builds < builds_to_judge && steps < std::int64_t{builds_to_judge} * longest_lifetime) return;
  judged_ = control_;
  const double lifetime = std::min<double>(
      static_cast<double>(steps) / static_cast<double>(std::max<std::int64_t>(builds, 1)), longest_lifetime);
  if (cycle_steps_ > 1.04 * lifetime + 0.2 && cycle_steps_ <= 1.15 * lifetime + 1.6) return;
  graphs_.erase(cycle_steps_);
  cycle_steps_ = static_cast<int>(1.1 * lifetime + 1.2);
  static_assert(longest_lifetime + longest_lifetime / 8 < most_steps_in_cycle);
}

void Engine::blow_up(int atom, const std::string& how) const {
  throw Unstable{"the run blew up at step " + std::to_string(control_.step) + ": atom " + std::to_string(atom) + " " +
                 how + ". Shorten the time step, or move overlapping atoms apart"};
}

void Engine::throw_if_unstable() const {
  if (control_.runaway.found())
    blow_up(control_.runaway.index(), "moved more than half the cutoff in one step, or tore a constraint");
  if (control_.list.bad_atom.found()) {
    throw Unstable{"the run stopped at step " + std::to_string(control_.step) +
                   ": an atom flew too far from the origin"};
  }
}

int Engine::most_strained(const std::vector<Vec3d>& forces) {
  const auto size = [](Vec3d force) { return std::isfinite(length(force)) ? length(force) : HUGE_VAL; };
  return static_cast<int>(
      std::max_element(forces.begin(), forces.end(), [&](Vec3d a, Vec3d b) { return size(a) < size(b); }) -
      forces.begin());
}

void Engine::check_state(const SimulationState& state) const {
  for (const auto* const vectors : {&state.positions, &state.velocities, &state.list_positions}) {
    if (std::ssize(*vectors) != atoms_) {
      throw InvalidInput{"the state has " + std::to_string(vectors->size()) + " atoms, and the simulation " +
                         std::to_string(atoms_)};
    }
    if (!std::all_of(vectors->begin(), vectors->end(), [](Vec3d vector) { return std::isfinite(length(vector)); }))
      throw InvalidInput{"the state has a position or velocity that is not finite"};
  }
  if (state.step < 0) throw InvalidInput{"the state's step is negative"};
  if (state.cell.periodic != cell().periodic) throw InvalidInput{"the state's cell is periodic on other axes"};
}

void Engine::begin_restoring(const SimulationState& state) {
  half_restored_ = true;
  origin_ = state.origin;
  drop_graphs();
}

}  // namespace lanewise::detail
