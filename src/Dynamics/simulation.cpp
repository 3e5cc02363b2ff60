#include <lanewise/Dynamics/engine.hpp>

namespace lanewise {
namespace {

using detail::Quantity;

std::vector<Vec3d> fetch(detail::Engine& engine, Quantity quantity) {
  return engine.when_whole([&] { return engine.fetch(quantity); });
}

}  // namespace

Simulation::Simulation(const Stream& stream, const System& system, const LennardJones& potential,
                       const SimulationOptions& options)
    : engine_{detail::make_atomic_engine(stream, system, potential, options)} {}

Simulation::Simulation(const Stream& stream, const Coordinates& start, const ForceField& force_field,
                       const SimulationOptions& options)
    : engine_{detail::make_molecular_engine(stream, start, force_field, options)} {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::advance(std::int64_t steps) {
  engine_->when_whole([&] { engine_->advance(steps); });
}

Minimized Simulation::minimize(const MinimizeOptions& options, const std::function<bool()>& proceeds) {
  return engine_->when_whole([&] { return engine_->minimize(options, proceeds); });
}

SimulationState Simulation::save() {
  return engine_->when_whole([&] { return engine_->save(); });
}

Observables Simulation::measure() {
  return engine_->when_whole([&] { return engine_->measure(); });
}

void Simulation::restore(const SimulationState& state) { engine_->restore(state); }
Cell Simulation::cell() const { return engine_->cell(); }
std::int64_t Simulation::step() const { return engine_->control().step; }
std::int64_t Simulation::list_builds() const { return engine_->control().builds; }
std::vector<Vec3d> Simulation::positions() { return fetch(*engine_, Quantity::positions); }
std::vector<Vec3d> Simulation::velocities() { return fetch(*engine_, Quantity::velocities); }
std::vector<Vec3d> Simulation::forces() { return fetch(*engine_, Quantity::forces); }

}  // namespace lanewise
