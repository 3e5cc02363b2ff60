#include "run/log_row.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace lanewise::app {

std::size_t LogRow::Column::width() const { return std::max<std::size_t>(name.size(), 12); }

LogRow::LogRow(const Input& input, const Stage& stage, Simulation& simulation, double total_mass)
    : step_{stage.first_step + simulation.step()}, stage_{stage.name} {
  const Observables observed = simulation.measure();
  const Cell cell = simulation.cell();
  const Liquid* liquid = std::get_if<Liquid>(&input.model);
  const TailCorrection tail = liquid != nullptr ? liquid->tail.value_or(TailCorrection{})
                                                : TailCorrection{.energy = observed.terms.dispersion_correction};
  const double potential_energy = observed.potential_energy + tail.energy;
  columns_ = {{"time", stage.time_after(simulation.step())},
              {"temperature", observed.temperature},
              {"potential_energy", potential_energy},
              {"kinetic_energy", observed.kinetic_energy},
              {"total_energy", potential_energy + observed.kinetic_energy}};
  units_ = "time in fs, temperature in K, energies in kcal/mol";
  if (liquid != nullptr) {
    units_ = input.units.reduced() ? "reduced units" : units_ + ", pressure in bar";
  } else if (cell.fully_periodic()) {
    units_ += ", volume in Angstrom^3, density in g/cm^3";
    columns_.push_back({"volume", cell.volume()});
    columns_.push_back({"density", total_mass / (cell.volume() * input.units.mass_density)});
  }
  if (observed.pressure) {
    const double tail_energy_density = tail.virial / (3 * cell.volume());
    columns_.push_back(
        {"pressure", *observed.pressure + tail_energy_density * input.units.factors.pressure_per_energy_density});
  }
  for (const Column& column : columns_) {
    if (!std::isfinite(column.value)) throw Unstable{fmt::format("{} is not finite at step {}", column.name, step_)};
  }
}

std::string LogRow::csv_header() const {
  std::string text = "step";
  for (const Column& column : columns_) text += fmt::format(",{}", column.name);
  return text + (stage_.empty() ? "\n" : ",stage\n");
}

std::string LogRow::csv() const {
  std::string text = std::to_string(step_);
  for (const Column& column : columns_) text += fmt::format(",{}", column.value);
  return text + (stage_.empty() ? "" : "," + stage_) + '\n';
}

std::string LogRow::table_header() const {
  std::string text = fmt::format("# {}\n# {:>7}", units_, "step");
  for (const Column& column : columns_) text += fmt::format("  {:>{}}", column.name, column.width());
  return text + (stage_.empty() ? "\n" : "  stage\n");
}

std::string LogRow::table() const {
  std::string text = fmt::format("{:>9}", step_);
  for (const Column& column : columns_) text += fmt::format("  {:>{}.7g}", column.value, column.width());
  return text + (stage_.empty() ? "" : "  " + stage_) + '\n';
}

}  // namespace lanewise::app
