#include "run/initial_state.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include <lanewise/Formats/structure.hpp>
#include <lanewise/Formats/velocity_unit.hpp>

namespace lanewise::app {
namespace {

const Choices<Lattice> lattices{
    {"sc", Lattice::simple_cubic}, {"bcc", Lattice::body_centered}, {"fcc", Lattice::face_centered}};

std::array<std::int64_t, 3> read_cells(const InputValue& cells) {
  const std::vector<InputValue> counts = cells.is_array() ? cells.elements() : std::vector(3, cells);
  if (counts.size() != 3) cells.fail("must be one count or three");
  return {counts[0].integer(1, max_atoms), counts[1].integer(1, max_atoms), counts[2].integer(1, max_atoms)};
}

std::vector<double> read_fractions(const InputValue& species) {
  const auto tables = species.named_tables();
  std::vector<double> fractions;
  for (const auto& [name, table] : tables) {
    const InputValue fraction = table["fraction"];
    fractions.push_back(!fraction && tables.size() == 1 ? 1 : fraction.non_negative());
  }
  if (std::ranges::max(fractions) == 0) species.fail("needs a fraction above zero");
  return fractions;
}

double read_number_density(const InputValue& table, const std::vector<double>& fractions, const Units& units,
                           const Liquid& liquid) {
  const InputValue by_number = table["number_density"];
  const InputValue by_mass = table["mass_density"];
  if (!by_number == !by_mass) table.fail("needs exactly one of number_density and mass_density");
  if (by_number) return by_number.positive();
  const double mean_mass = std::inner_product(fractions.begin(), fractions.end(), liquid.masses.begin(), 0.0) /
                           std::accumulate(fractions.begin(), fractions.end(), 0.0);
  return by_mass.positive() * units.mass_density / mean_mass;
}

void start_from_lattice(const InputValue& table, const InputValue& species, Input& input, Liquid& liquid) {
  for (const char* key : {"frame", "velocity_unit"}) table[key].refuse_if_given("a start from a file");
  const Lattice lattice = table["lattice"].choice(lattices);
  const std::array<std::int64_t, 3> cells = read_cells(table["cells"]);
  const std::vector<double> fractions = read_fractions(species);
  const double density = read_number_density(table, fractions, input.units, liquid);
  System crystal;
  try {
    crystal = make_lattice(lattice, cells, density);
  } catch (const InvalidInput& error) {
    table.fail(std::string{"asks for a lattice that cannot be made: "} + error.what());
  }
  crystal.masses = liquid.masses;
  assign_types(crystal, fractions, input.seed);
  liquid.types = std::move(crystal.types);
  input.start = {.cell = crystal.cell, .positions = std::move(crystal.positions)};
}

/// The names of the units that a run in `units` can take.
std::string usable_velocity_units(const Units& units) {
  std::string names;
  for (const FileVelocityUnit& unit : velocity_units::all) {
    if (unit.becomes == units.velocity()) names.append(names.empty() ? "" : ", ").append(unit.name);
  }
  return names;
}

void apply_velocity_unit(const InputValue& key, const Units& units, Structure& structure) {
  if (structure.velocities.empty()) key.fail("has no use: the file has no velocities");
  if (structure.velocity_unit != VelocityUnit::unknown) key.fail("has no use: the file settles the unit itself");
  const FileVelocityUnit written = velocity_unit_named(key.text());
  if (written.becomes != units.velocity()) {
    key.fail("must be one of " + usable_velocity_units(units) + " in these units, not '" + key.text() + "'");
  }
  convert_velocities(structure, written);
}

/// Brings a file's velocities into the units of the run, or stops.
void settle_velocity_unit(const InputValue& table, const Units& units, Structure& structure) {
  const InputValue key = table["velocity_unit"];
  if (key) return apply_velocity_unit(key, units, structure);
  const bool at_rest = std::ranges::all_of(structure.velocities, [](Vec3d velocity) { return velocity == Vec3d{}; });
  if (at_rest || structure.velocity_unit == units.velocity()) return;
  if (structure.velocity_unit != VelocityUnit::unknown) {
    table["temperature"].fail(std::string{"is needed to draw new velocities: those of the file are in "} +
                              (units.reduced() ? "physical" : "reduced") + " units, and the run is not");
  }
  if (units.reduced()) return;  // no other unit converts to these, so there is one reading, as for the positions
  key.fail("is missing, and the file does not say which unit its velocities have; give one of " +
           usable_velocity_units(units) + ", or give system.temperature to draw new ones");
}

void start_from_file(const InputValue& table, const InputValue& species, Input& input, Liquid& liquid) {
  for (const char* key : {"cells", "number_density", "mass_density"})
    table[key].refuse_if_given("a start from a lattice");
  for (const auto& named : species.named_tables()) named.second["fraction"].refuse_if_given("a start from a lattice");
  constexpr std::int64_t max_frame = std::numeric_limits<std::int32_t>::max();
  const std::int64_t frame = table["frame"] ? table["frame"].integer(-max_frame, max_frame) : 0;
  const InputValue name = table["file"];

  Structure structure = read_structure(input.add_file(name), frame);
  if (structure.positions.empty()) name.fail("holds no atoms");
  for (const std::string& label : structure.species) liquid.types.push_back(type_named(label, liquid.species, name));
  if (table["temperature"]) {
    table["velocity_unit"].refuse_if_given("a start from the file's velocities, which system.temperature replaces");
  } else {
    settle_velocity_unit(table, input.units, structure);
  }
  input.start = {structure.cell, std::move(structure.positions), std::move(structure.velocities)};
}

}  // namespace

void read_initial_state(const InputValue& file, Input& input, Liquid& liquid) {
  const InputValue table = file["system"];
  if (!table["lattice"] == !table["file"]) table.fail("needs exactly one of lattice and file");
  if (table["lattice"]) {
    start_from_lattice(table, file["species"], input, liquid);
  } else {
    start_from_file(table, file["species"], input, liquid);
  }
}

int type_named(const std::string& name, const std::vector<std::string>& species, const InputValue& source) {
  const auto found = std::ranges::find(species, name);
  if (found == species.end()) source.fail("names the species '" + name + "', but there is no [species." + name + "]");
  return static_cast<int>(found - species.begin());
}

}  // namespace lanewise::app
