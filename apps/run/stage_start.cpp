#include "run/stage_start.hpp"

#include <utility>

namespace lanewise::app {
namespace {

Simulation start_model(const Stream& stream, const Liquid& liquid, const Stage& stage, Coordinates start) {
  System system{start.cell, std::move(start.positions), std::move(start.velocities), liquid.types, liquid.masses};
  if (stage.temperature) draw_velocities(system, *stage.temperature, stage.simulation.units, stage.seed);
  return {stream, system, liquid.potential, stage.simulation};
}

Simulation start_model(const Stream& stream, const Molecules& molecules, const Stage& stage, Coordinates start) {
  if (stage.temperature) draw_velocities(start, molecules.force_field.topology, *stage.temperature, stage.seed);
  if (stage.restraints.empty()) return {stream, start, molecules.force_field, stage.simulation};

  // A simulation makes molecules whole, and the restraints must hold the atoms where that puts them.
  start.positions = Simulation{stream, start, molecules.force_field, stage.simulation}.positions();
  ForceField restrained = molecules.force_field;
  for (const auto& [atom, stiffness] : stage.restraints) {
    restrained.restraints.push_back({atom, start.positions[atom], stiffness});
  }
  return {stream, start, restrained, stage.simulation};
}

}  // namespace

Simulation start_stage(const Stream& stream, const Input& input, const Stage& stage, Coordinates start) {
  return std::visit([&](const auto& model) { return start_model(stream, model, stage, std::move(start)); },
                    input.model);
}

Coordinates coordinates_of(Simulation& simulation) {
  return {simulation.cell(), simulation.positions(), simulation.velocities()};
}

}  // namespace lanewise::app
