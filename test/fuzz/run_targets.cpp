/// @file
/// What `lanewise run` reads before its first step.
#include <algorithm>
#include <functional>
#include <tuple>

#include "run/input.hpp"
#include "run/run_files.hpp"
#include "run/selection.hpp"
#include "run/trajectory.hpp"
#include "targets.hpp"

namespace lanewise::fuzz {
namespace {

using namespace app;

/// Refuses good inputs that do not suit a fuzzer: large lattices, and names that could lead out of the scratch folder.
void keep_small_and_local(const std::filesystem::path& path) {
  const InputValue system = InputValue::parse(path, input_schema)["system"];
  if (const InputValue cells = system["cells"]) {
    constexpr int most_cells = 5;
    for (const InputValue& count : cells.is_array() ? cells.elements() : std::vector{cells})
      std::ignore = count.integer(1, most_cells);
  }
  for (const char* key : {"file", "topology", "coordinates"}) {
    if (system[key] && system[key].text().find('/') != std::string::npos) system[key].fail("names another folder");
  }
}

/// toml++ 3.3 has undefined behaviour of its own on letters such as U+00C5 outside a string.
std::string in_ascii(std::string text) {
  for (char& c : text) c &= 0x7F;
  return text;
}

void read_run(const std::string& bytes) {
  keep_small_and_local(saved_as("fuzzed.toml", in_ascii(bytes)));
  const Input input = read_input({.input = "fuzzed.toml"});
  for (const Stage& stage : input.stages) {
    require(stage.steps >= 0 && stage.last_step() <= max_steps, "steps are within their limit");
    require(stage.log_every > 0 && stage.trajectory.every > 0, "intervals are positive");

    if (stage.trajectory.format != TrajectoryFormat::dcd) continue;
    OutputFile file{saved_as("written.dcd", ""), {}};
    append_frame(file, input, stage, stage.steps, input.start);
  }
  format_progress(input, {.stage = input.last_stage});
}

/// The first line is `atoms`, and the rest `residues`.
void select(const std::string& bytes) {
  static const Input input = read_input({.input = "molecules.toml"});
  static const AtomSelector selector{*input.molecules()};
  const std::size_t end = std::min(bytes.find('\n'), bytes.size());
  const std::string table =
      "[restraints]\natoms = '''" + bytes.substr(0, end) + " '''\nresidues = '''" + bytes.substr(end) + " '''";
  const std::vector<int> atoms =
      selector.select(InputValue::parse(saved_as("fuzzed.toml", in_ascii(table)), input_schema)["restraints"]);
  require(!atoms.empty() && atoms.front() >= 0 && atoms.back() < std::ssize(input.start.positions), "atoms exist");
  require(std::ranges::adjacent_find(atoms, std::greater_equal{}) == atoms.end(), "atoms rise");
}

/// Takes up the files in resumed_run/ as far as the first new frame, with `bytes` for their checkpoint.
void resume(const std::string& bytes) {
  static const RunOptions options{.input = "resumed.toml", .output_dir = "outputs", .resume = true};
  static const Input input = read_input(options);
  std::filesystem::remove_all(options.output_dir);
  std::filesystem::copy("resumed_run", options.output_dir);
  saved_as("outputs/resumed.checkpoint", resealed(bytes));

  RunFiles files{input, options};
  const Progress progress = files.load_checkpoint().value_or(Progress{});
  files.open(progress);
  files.rewind();
  const Stage& stage = input.stages[progress.stage];
  OutputFile* trajectory = files.trajectory(progress.stage);
  if (trajectory == nullptr) return;
  update_header(*trajectory, input, stage, progress.written.frame);
  append_frame(*trajectory, input, stage, progress.state.step, input.start);
}

}  // namespace

Targets run_targets() { return {{"input", read_run}, {"selection", select}, {"resume", resume}}; }

}  // namespace lanewise::fuzz
