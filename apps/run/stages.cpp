#include "run/stages.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <string>

#include "run/selection.hpp"

namespace lanewise::app {
namespace {

/// Each keeps a file open.
constexpr std::size_t max_stages = 256;
constexpr std::size_t longest_name = 64;
constexpr int max_int = std::numeric_limits<int>::max();

/// Defaults for molecules, in fs.
constexpr double default_time_step = 2;
constexpr double default_friction = 0.001;
/// A shorter time step or a higher friction was probably meant in ps.
constexpr double shortest_usual_time_step = 0.05;
constexpr double highest_usual_friction = 0.2;

/// 2^64 over the golden ratio, so that no stage has the seed of another in a run with a nearby seed.
constexpr std::uint64_t seed_spacing = 0x9E3779B97F4A7C15;

bool is_on(const InputValue& value) { return value && !value.is_false(); }

/// A table that a stage inherits, amends key by key, or turns off with `false`.
class InheritedTable {
 public:
  InheritedTable(const InputValue& stage, const InputValue& file, std::string_view key)
      : own_{stage[key]}, shared_{file[key]} {}

  explicit operator bool() const { return is_on(source()); }

  InputValue operator[](std::string_view key) const {
    if (own_.is_true()) return shared_[key];
    return own_ && !is_on(shared_) ? own_[key] : either(own_, shared_, key);
  }

  [[nodiscard]] const InputValue& source() const { return own_ ? own_ : shared_; }

 private:
  InputValue own_;
  InputValue shared_;
};

/// It goes into file names and CSV cells, where it must stay one plain word.
std::string read_name(const InputValue& value, const Input& input) {
  std::string name = value.text();
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-' || letter == '_'; };
  if (std::isalpha(static_cast<unsigned char>(name.front())) == 0 || !std::ranges::all_of(name, plain) ||
      name.size() > longest_name) {
    value.fail("must be up to " + std::to_string(longest_name) +
               " ASCII letters, digits, - and _, and begin with a letter, since it names files");
  }
  for (const Stage& earlier : input.stages) {
    if (plain_spelling(earlier.name) == plain_spelling(name)) value.fail("repeats that of stage " + earlier.name);
  }
  return name;
}

MinimizeOptions read_minimize(const InputValue& table, const Input& input) {
  const InputValue minimize = table["minimize"];
  if (!input.molecules()) minimize.refuse_if_given(with_topology);
  for (const char* key : {"steps", "time_step", "draw_velocities", "langevin", "barostat", "log_every", "trajectory",
                          "trajectory_every"}) {
    if (!table[key].is_false()) table[key].refuse_if_given("dynamics, not to a minimisation");
  }
  MinimizeOptions options;
  if (minimize.is_true()) return options;
  if (const InputValue count = minimize["iterations"]) options.iterations = static_cast<int>(count.integer(1, max_int));
  if (const InputValue force = minimize["force_tolerance"]) options.force_tolerance = force.non_negative();
  return options;
}

Langevin read_langevin(const InheritedTable& table, std::uint64_t seed, const Input& input) {
  const InputValue friction = table["friction"];
  return {.temperature = table["temperature"].non_negative(),
          .friction = !friction && input.molecules() ? default_friction : friction.positive(),
          .seed = seed};
}

Barostat read_barostat(const InheritedTable& table, const Stage& stage, const Input& input) {
  if (!input.molecules()) table.source().refuse_if_given(with_topology);
  if (!input.start.cell.fully_periodic()) table.source().fail("needs a box, and the coordinates have none");
  if (!stage.simulation.thermostat || stage.simulation.thermostat->temperature == 0) {
    table.source().fail("needs a Langevin thermostat above 0 K" +
                        (stage.name.empty() ? "" : "; give stage " + stage.name + " one, or barostat = false"));
  }
  Barostat barostat;
  if (const InputValue pressure = table["pressure"]) barostat.pressure = pressure.number();
  if (const InputValue every = table["every"]) barostat.interval = static_cast<int>(every.integer(1, max_int));
  return barostat;
}

double read_time_step(const InputValue& value, const Input& input) {
  const Molecules* molecules = input.molecules();
  const bool has_default = molecules != nullptr && molecules->constraints == Constraints::hydrogen_bonds;
  return !value && has_default ? default_time_step : value.positive();
}

void read_dynamics(const InputValue& table, const InputValue& file, const Input& input, Stage& stage) {
  stage.simulation.time_step = read_time_step(either(table, file["dynamics"], "time_step"), input);
  if (const InputValue draw = table["draw_velocities"]) stage.temperature = draw.non_negative();
  if (const InheritedTable langevin{table, file, "langevin"}) {
    stage.simulation.thermostat = read_langevin(langevin, stage.seed, input);
  }
  if (const InheritedTable barostat{table, file, "barostat"}) {
    stage.simulation.barostat = read_barostat(barostat, stage, input);
  }
}

void read_restraints(const InputValue& tables, const Input& input, Stage& stage) {
  if (!is_on(tables)) return;
  if (!input.molecules()) tables.refuse_if_given(with_topology);
  const AtomSelector selector{*input.molecules()};
  for (const InputValue& table : tables.is_array() ? tables.elements() : std::vector{tables}) {
    const double stiffness = table["stiffness"].non_negative();
    for (const int atom : selector.select(table)) stage.restraints[atom] = stiffness;
  }
}

Stage read_stage(const InputValue& table, const InputValue& file, const RunOptions& options, const Input& input) {
  Stage stage{.name = table ? read_name(table["name"], input) : "",
              .simulation = {.units = input.units.factors, .precision = options.compute.precision},
              .seed = input.seed + seed_spacing * input.stages.size()};
  if (!input.stages.empty()) {
    const Stage& before = input.stages.back();
    stage.first_step = before.last_step();
    stage.first_time = before.time_after(before.steps);
  }
  if (const InputValue skin = file["dynamics"]["skin"]) stage.simulation.skin = skin.non_negative();
  read_restraints(either(table, file, "restraints"), input, stage);
  if (is_on(table["minimize"])) {
    stage.minimize = read_minimize(table, input);
    return stage;
  }
  read_dynamics(table, file, input, stage);
  const InputValue steps = (table ? table : file["dynamics"])["steps"];
  if (steps || table || !options.steps) stage.steps = steps.integer(0, max_steps - stage.first_step);
  return stage;
}

bool is_dynamics(const Stage& stage) { return !stage.minimize; }

void settle_first_velocities(const InputValue& temperature, Input& input) {
  const auto first = std::ranges::find_if(input.stages, is_dynamics);
  if (first == input.stages.end()) return;
  if (first->temperature) {
    if (temperature) temperature.fail("has no use: stage " + first->name + " draws the first velocities itself");
  } else if (temperature) {
    first->temperature = temperature.non_negative();
  } else if (!input.start.velocities.empty()) {
    input.velocities_from_file = true;
  } else {
    const std::optional<Langevin>& thermostat = first->simulation.thermostat;
    if (!thermostat) temperature.fail("is missing, and the atoms have no velocities; give 0 to start at rest");
    first->temperature = thermostat->temperature;
  }
}

/// Ends the run early, or lengthens its last dynamics.
void end_at(std::int64_t total, Input& input) {
  const auto cut =
      std::ranges::find_if(input.stages, [total](const Stage& stage) { return stage.last_step() > total; });
  if (cut != input.stages.end()) {
    cut->steps = total - cut->first_step;
    input.last_stage = cut - input.stages.begin();
    return;
  }
  const std::int64_t more = total - input.stages.back().last_step();
  if (more == 0) return;
  if (input.stages.back().minimize) throw InvalidInput{"--steps cannot lengthen a run that ends with a minimisation"};
  input.stages.back().steps += more;
}

void note_likely_picoseconds(Input& input) {
  const auto any_stage = [&](auto condition) { return std::ranges::any_of(input.stages, condition); };
  if (any_stage([](const Stage& stage) {
        return is_dynamics(stage) && stage.simulation.time_step < shortest_usual_time_step;
      })) {
    input.notes.emplace_back("the time step is very short; it is in fs, not ps");
  }
  if (any_stage([](const Stage& stage) {
        return stage.simulation.thermostat.value_or(Langevin{}).friction > highest_usual_friction;
      })) {
    input.notes.emplace_back("the friction is very high; it is per fs, so 1/ps is 0.001");
  }
}

}  // namespace

std::vector<InputValue> stage_tables(const InputValue& file) {
  const InputValue stages = file["stages"];
  return stages ? stages.elements() : std::vector{stages};
}

InputValue either(const InputValue& own, const InputValue& shared, std::string_view key) {
  const InputValue inherited = shared[key];  // checks the shared table's keys even if no stage needs them
  return own[key] ? own[key] : inherited;
}

void read_stages(const InputValue& file, const RunOptions& options, Input& input) {
  const std::vector<InputValue> tables = stage_tables(file);
  if (tables.empty() || tables.size() > max_stages)
    file["stages"].fail("must number 1 to " + std::to_string(max_stages));
  if (file["stages"]) file["dynamics"]["steps"].refuse_if_given("an input without [[stages]]; give each stage its own");
  for (const InputValue& table : tables) input.stages.push_back(read_stage(table, file, options, input));
  input.last_stage = input.stages.size() - 1;
  settle_first_velocities(file["system"]["temperature"], input);
  if (options.steps) end_at(*options.steps, input);
  if (input.molecules()) note_likely_picoseconds(input);
}

}  // namespace lanewise::app
