/// @file
/// The command line. CLI11 is slow to compile, so only this file includes it.
#include <cmath>
#include <csignal>
#include <iostream>
#include <limits>
#include <new>
#include <string>

#include <CLI/CLI.hpp>

#include "choices.hpp"
#include "commands.hpp"

namespace lanewise::app {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

const Choices<std::optional<Platform>> platforms{
    {"auto", std::nullopt}, {"cuda", Platform::cuda}, {"hip", Platform::hip}, {"cpu", Platform::cpu}};
const Choices<Precision> precisions{
    {"single", Precision::mixed}, {"mixed", Precision::mixed}, {"double", Precision::full}};

template <class Stored, class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Stored& value, const Choices<Value>& choices,
                        const std::string& help) {
  const auto store = [name, &value, choices](const std::string& typed) {
    try {
      value = choose(choices, typed);
    } catch (const InvalidInput& error) {
      throw CLI::ValidationError{name, error.what()};
    }
  };
  return command.add_option_function<std::string>(name, store, help)->type_name(words_of(choices, "|"));
}

void add_compute_options(CLI::App& command, ComputeOptions& options,
                         const std::string& precision_help = "Of the pair terms (default: mixed)") {
  add_choice(command, "--platform", options.platform, platforms, "Where to compute (default: a GPU, else the CPU)");
  add_choice(command, "--precision", options.precision, precisions, precision_help);
}

void add_overwrite_flag(CLI::App& command, bool& overwrite) {
  command.add_flag("--overwrite", overwrite, "Replace output files that exist");
}

void add_structure_options(CLI::App& command, std::string& file, std::int64_t& frame) {
  command.add_option("FILE", file, "A structure file")->required();
  command.add_option("--frame", frame, "Counted from 0; -1 is the last (default: 0)")->type_name("F");
}

CLI::App& add_energy(CLI::App& program, EnergyOptions& options) {
  CLI::App& command = *program.add_subcommand("energy", "Compute the energy, virial and forces of a structure");
  add_structure_options(command, options.structure, options.frame);
  CLI::Option* lj = command.add_option("--lj", options.sigma_epsilon, "Lennard-Jones parameters of all atoms")
                        ->type_name("SIGMA EPSILON");
  CLI::Option* topology = command.add_option("--topology", options.topology, "An Amber topology; FILE is its restart")
                              ->type_name("PRMTOP")
                              ->excludes(lj, "--frame");
  command.callback([lj, topology] {
    if (lj->empty() && topology->empty()) throw CLI::RequiredError{"--topology or --lj"};
  });
  command.add_option("--cutoff", options.cutoff, "Default: 2.5 SIGMA, or 9 Angstrom with a topology")->type_name("R");
  command.add_option("--ewald-tolerance", options.ewald_tolerance, "The relative error of the forces (default: 5e-4)")
      ->type_name("T")
      ->needs(topology);
  add_choice(command, "--form", options.form, cutoff_forms, "How the potential ends (default: truncated)")
      ->excludes(topology);
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_option("--forces", options.forces, "Write fx fy fz, one atom a line")->type_name("OUT");
  add_overwrite_flag(command, options.overwrite);
  add_compute_options(command, options.compute);
  return command;
}

template <class Enumeration>
Choices<Enumeration> generator_choices() {
  Choices<Enumeration> choices;
  for (const std::string_view word : generator::words_for(Enumeration{})) {
    choices.emplace_back(word, static_cast<Enumeration>(choices.size()));
  }
  return choices;
}

CLI::App& add_generate(CLI::App& program, GenerateOptions& options) {
  using namespace generator;
  CLI::App& command = *program.add_subcommand("generate", "Write a sort as OpenCL C, Vulkan GLSL or CUDA source");
  Options& sort = options.sort;
  add_choice(command, "--target", sort.target, generator_choices<Target>(), "The language")->required();
  add_choice(command, "--key", sort.key, generator_choices<KeyType>(), "Default: u32");
  add_choice(command, "--value", sort.value, generator_choices<ValueType>(), "What follows each key (default: none)");
  command.add_flag("--descending", sort.descending, "Largest first");
  add_choice(command, "--preset", sort.preset, generator_choices<Preset>(),
             "Defaults of the shape (default: nvidia for CUDA, else portable)");
  command.add_option("--lanes", sort.lanes, "In a warp or sub-group: 4, 8, 16, 32 or 64")->type_name("W");
  command.add_option("--keys-per-lane", sort.keys_per_lane, "1 to 128")->type_name("K");
  command.add_option("--warps", sort.warps, "In a block; need not be a power of two")->type_name("N");
  command.add_option("--shared-bytes", sort.shared_bytes, "The most shared memory for a block")->type_name("BYTES");
  add_choice(command, "--exchange", sort.exchange, generator_choices<Exchange>(),
             "Between lanes: by shuffles or through local memory (default: auto)");
  command.add_option("--name", sort.name, "Of the files, and the prefix of the kernels (default: sort)");
  CLI::Option* count =
      command.add_option("--count", options.count, "List the launches for this many keys in the manifest")
          ->type_name("N");
  command.add_option("--rows", options.rows, "And for this many rows of them")->type_name("R")->needs(count);
  command.add_option("-o,--output-dir", options.output_dir, "Folder for the source and its manifest")
      ->type_name("DIR")
      ->required();
  add_overwrite_flag(command, options.overwrite);
  return command;
}

CLI::App& add_neighbors(CLI::App& program, NeighborsOptions& options) {
  CLI::App& command = *program.add_subcommand("neighbors", "List the pairs within a cutoff, as i j sx sy sz");
  add_structure_options(command, options.structure, options.frame);
  command.add_option("--cutoff", options.cutoff, "Pairs are closer than this")->type_name("R")->required();
  CLI::Option* half = command.add_flag("--half", options.half, "List each pair in one direction only");
  command.add_option("--nearest", options.nearest, "Keep only each atom's K nearest")
      ->type_name("K")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->excludes(half);
  command.add_option("-o,--output", options.output, "Default: standard output")->type_name("OUT");
  add_overwrite_flag(command, options.overwrite);
  add_compute_options(command, options.compute, "Of the positions (default: double)");
  return command;
}

CLI::App& add_run(CLI::App& program, RunOptions& options) {
  CLI::App& command = *program.add_subcommand("run", "Run molecular dynamics");
  command.add_option("INPUT", options.input, "A TOML input file")->required()->check(CLI::ExistingFile);
  // Read as a float, since step counts are often written as 1e6.
  const auto store_steps = [&options](double steps) {
    if (steps < 0 || steps > static_cast<double>(max_steps) || steps != std::floor(steps)) {
      throw CLI::ValidationError{"--steps", "must be a whole number from 0 to " + std::to_string(max_steps)};
    }
    options.steps = static_cast<std::int64_t>(steps);
  };
  command.add_option_function<double>("--steps", store_steps, "In place of the input's total")->type_name("N");
  command.add_option("--output-dir", options.output_dir, "Folder for the outputs (default: .)")->type_name("DIR");
  command.add_flag("--resume", options.resume, "Go on from the checkpoint, as if the run had never stopped");
  add_overwrite_flag(command, options.overwrite);
  add_compute_options(command, options.compute);
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App program{"Molecular simulation on GPUs and CPUs", "lanewise"};
  program.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  program.require_subcommand(0, 1);  // with a minimum of 1, a misspelt subcommand would be reported as a missing one
  EnergyOptions energy_options;
  GenerateOptions generate_options;
  NeighborsOptions neighbors_options;
  RunOptions run_options;
  const CLI::App& devices = *program.add_subcommand("devices", "List the devices that this build can use");
  const CLI::App& energy = add_energy(program, energy_options);
  const CLI::App& generate = add_generate(program, generate_options);
  const CLI::App& neighbors = add_neighbors(program, neighbors_options);
  const CLI::App& run = add_run(program, run_options);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : usage_status;
  }

  if (run.parsed()) return run_command(run_options);
  if (energy.parsed()) {
    energy_command(energy_options);
  } else if (generate.parsed()) {
    generate_command(generate_options);
  } else if (neighbors.parsed()) {
    neighbors_command(neighbors_options);
  } else if (devices.parsed()) {
    devices_command();
  } else {
    std::cerr << program.help();
    return usage_status;
  }
  return 0;
}

}  // namespace
}  // namespace lanewise::app

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails a write, as a full disk does
  try {
    return lanewise::app::dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "lanewise: out of memory on the host\n";
  } catch (const std::exception& error) {
    std::cerr << "lanewise: " << error.what() << '\n';
  }
  return lanewise::app::failure_status;
}
