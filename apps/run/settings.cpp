#include "run/settings.hpp"

#include <vector>

#include <fmt/format.h>

#include <lanewise/Formats/checkpoint.hpp>

#include "choices.hpp"

namespace lanewise::app {
namespace {

/// Adds settings whose names have one ending.
struct Collector {
  Settings& settings;
  std::string ending = {};

  template <class Value>
  void operator()(const std::string& name, const Value& value) const {
    settings[name + ending] = fmt::to_string(value);
  }

  void operator()(const std::string& name, const std::optional<double>& value) const {
    if (value) (*this)(name, *value);
  }
};

template <class Element>
std::uint64_t hash_of(const Element* elements, std::size_t count) {
  return fingerprint(std::string_view{reinterpret_cast<const char*>(elements), count * sizeof(Element)});
}

std::string digest(const Coordinates& start) {
  return fmt::format("#{:x}", hash_of(start.cell.vectors.data(), 3) + 3 * hash_of(start.cell.periodic.data(), 3) +
                                  5 * hash_of(start.positions.data(), start.positions.size()) +
                                  7 * hash_of(start.velocities.data(), start.velocities.size()));
}

std::string digest(const std::map<int, double>& restraints) {
  std::string text;
  for (const auto& [atom, stiffness] : restraints) text += fmt::format("{} {}\n", atom, stiffness);
  return fmt::format("{} atoms (#{:x})", restraints.size(), fingerprint(text));
}

void collect(const Liquid& liquid, const Collector& add) {
  const auto add_parameters = [&](const std::string& table, const auto& parameters) {
    add(table + ".sigma", parameters.sigma);
    add(table + ".epsilon", parameters.epsilon);
  };
  const LennardJones& potential = liquid.potential;
  for (std::size_t type = 0; type < liquid.species.size(); ++type) {
    add_parameters("species." + liquid.species[type], potential.species[type]);
  }
  for (const auto& [first, second, parameters] : potential.pairs) {
    add_parameters("potential.pairs." + liquid.species[first] + "-" + liquid.species[second], parameters);
  }
  add("potential.cutoff", potential.cutoff);
  add("potential.form", word_for(cutoff_forms, potential.form));
  add("potential.mixing", word_for(mixing_rules, potential.mixing));
  add("potential.tail_correction", liquid.tail.has_value());
}

void collect(const Molecules& molecules, const Collector& add) {
  add("potential.cutoff", molecules.force_field.cutoff);
  add("potential.ewald_tolerance", molecules.force_field.ewald_tolerance);
  add("potential.tail_correction", molecules.force_field.dispersion_correction);
  add("potential.constraints", word_for(constraint_sets, molecules.constraints));
  add("potential.hydrogen_mass", molecules.hydrogen_mass);
}

void collect(const Stage& stage, const Collector& add) {
  if (!stage.name.empty()) add("name", stage.name);
  if (!stage.restraints.empty()) add("restraints", digest(stage.restraints));
  if (stage.minimize) {
    add("minimize.iterations", stage.minimize->iterations);
    add("minimize.force_tolerance", stage.minimize->force_tolerance);
    return;
  }
  add("time_step", stage.simulation.time_step);
  add("the temperature of new velocities", stage.temperature);
  if (const std::optional<Langevin>& thermostat = stage.simulation.thermostat) {
    add("langevin.temperature", thermostat->temperature);
    add("langevin.friction", thermostat->friction);
  }
  if (const std::optional<Barostat>& barostat = stage.simulation.barostat) {
    add("barostat.pressure", barostat->pressure);
    add("barostat.every", barostat->interval);
  }
}

}  // namespace

Settings settings_up_to(const Input& input, std::size_t stage) {
  Settings settings;
  const Collector add{settings};
  const SimulationOptions& shared = input.stages.front().simulation;
  add("units", input.units.reduced() ? "reduced" : "real");
  add("seed", input.seed);
  add("the starting structure", digest(input.start));
  add("--precision", shared.precision == Precision::mixed ? "mixed" : "double");
  add("dynamics.skin", shared.skin);
  std::visit([&](const auto& model) { collect(model, add); }, input.model);
  for (std::size_t index = 0; index <= stage; ++index) {
    const Stage& each = input.stages[index];
    const Collector add_to_stage{settings, each.name.empty() ? "" : fmt::format(" in stage {}", index + 1)};
    collect(each, add_to_stage);
    if (index < stage) add_to_stage("steps", each.steps);
  }
  return settings;
}

std::optional<std::string> describe_changes(const Settings& before, const Settings& now) {
  const auto value_in = [](const Settings& settings, const std::string& name) {
    return settings.contains(name) ? settings.at(name) : "not set";
  };
  Settings both = before;
  both.insert(now.begin(), now.end());
  std::vector<std::string> changes;
  for (const auto& [name, ignored] : both) {
    const std::string old_value = value_in(before, name);
    const std::string new_value = value_in(now, name);
    if (old_value != new_value) changes.push_back(fmt::format("{} was {} and is now {}", name, old_value, new_value));
  }
  if (changes.empty()) return std::nullopt;
  return fmt::to_string(fmt::join(changes, "; "));
}

}  // namespace lanewise::app
