// A Lennard-Jones liquid: fcc start at density 0.8442 and T = 1.44, cutoff 2.5, step 0.005, NVE, timed after melting.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <unistd.h>

#include <lanewise/Dynamics/simulation.hpp>

#include "bench.hpp"

namespace lanewise::bench {
namespace {

constexpr double density = 0.8442;
constexpr double temperature = 1.44;
constexpr double cutoff = 2.5;
constexpr double time_step = 0.005;

/// Runs `lmp` with a process for each thread, at the settings of LAMMPS's own benchmark: its optimised pair style,
/// and a list that is rebuilt every 20 steps unchecked. Nothing if it is not installed.
std::optional<double> lammps_microseconds(std::int64_t cells, int processes, int melting, int steps) {
  const auto input = std::filesystem::temp_directory_path() / fmt::format("lanewise-bench-{}.lammps", getpid());
  std::ofstream{input} << fmt::format(
      "units lj\nlattice fcc {0}\nregion box block 0 {1} 0 {1} 0 {1}\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 1\n"
      "velocity all create {2} 1\npair_style lj/cut {3}\npair_coeff 1 1 1 1\nneighbor 0.3 bin\n"
      "neigh_modify delay 0 every 20 check no\ntimestep {4}\nfix 1 all nve\nrun {5}\nrun {6}\n",
      density, cells, temperature, cutoff, time_step, melting, steps);
  const std::string command = fmt::format(
      "OMP_NUM_THREADS=1 mpirun --allow-run-as-root --use-hwthread-cpus -np {} lmp -sf opt -log none -in '{}' 2>&1",
      processes, input.string());
  std::optional<double> microseconds;
  if (FILE* output = popen(command.c_str(), "r")) {
    constexpr std::string_view label = "Loop time of ";
    for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
      if (std::string_view{line.data()}.starts_with(label))
        microseconds = 1e6 * std::strtod(&line[label.size()], nullptr) / steps;
    }
    if (pclose(output) != 0) microseconds.reset();
  }
  std::filesystem::remove(input);
  return microseconds;
}

void time_liquid(Session& session, const std::string& name, std::int64_t wanted_atoms, SimulationOptions options) {
  const Device& device = session.stream.device();
  const bool on_cpu = device.platform == Platform::cpu;
  const std::int64_t cells = std::max(std::llround(std::cbrt(static_cast<double>(wanted_atoms) / 4)), 1LL);
  System system = make_lattice(Lattice::face_centered, {cells, cells, cells}, density);
  draw_velocities(system, temperature, constants::reduced_units, session.seed);
  const std::int64_t atoms = std::ssize(system.positions);
  const int melting = on_cpu ? 300 : 1000;
  const int steps = on_cpu ? 300 : (atoms < 100'000 ? 4000 : 1000);

  Stream stream{device};
  options.time_step = time_step;

  Simulation simulation{stream, system, {.species = {{}}, .cutoff = cutoff}, options};
  simulation.advance(melting);
  const Observables before = simulation.measure();
  const std::int64_t builds = simulation.list_builds();
  Row row{name, atoms, 1e6 * host_seconds([&] { simulation.advance(steps); }) / steps};
  const Observables after = simulation.measure();
  const double drift =
      (after.potential_energy + after.kinetic_energy - before.potential_energy - before.kinetic_energy) /
      static_cast<double>(atoms);
  // Over so short a run, the energy of a small system fluctuates more than it drifts.
  const double allowed = 1e-5 * steps * time_step + 0.01 / std::sqrt(atoms);
  require_right(
      options.thermostat ? std::abs(after.temperature - 0.7) < 0.1 + 2 / std::sqrt(atoms) : std::abs(drift) < allowed,
      fmt::format("{} atoms: T = {}, and the energy changed by {} an atom", atoms, after.temperature, drift));
  row.note = fmt::format("{} bytes an atom, a build every {:.1f} steps, energy change {:.1e} an atom and unit time",
                         stream.peak_bytes() / atoms, steps / static_cast<double>(simulation.list_builds() - builds),
                         drift / (steps * time_step));

  // GROMACS 2026.3 in mixed precision at its best list interval, on an H100 with 16 CPU cores.
  const std::map<std::int64_t, double> gromacs{{4000, 26.8}, {32'000, 45.0}, {256'000, 221}, {1'048'576, 823}};
  if (name == "nve" && session.on_h100() && gromacs.contains(atoms)) {
    row.peer = "gromacs-2026.3-recorded";
    row.peer_time = gromacs.at(atoms);
  } else if (name == "nve" && on_cpu && session.peers) {
    row.peer_time = lammps_microseconds(cells, device.multiprocessors, melting, steps);
    if (row.peer_time) row.peer = "lammps";
  }
  session.report(row);
}

}  // namespace

void lj_suite(Session& session) {
  const bool on_cpu = session.stream.device().platform == Platform::cpu;
  using Sizes = std::vector<std::int64_t>;
  const std::map<std::string, SimulationOptions> variants{
      {"langevin", {.thermostat = Langevin{.temperature = 0.7, .friction = 1}}},
      {"nve-double", {.precision = Precision::full}}};
  for (const std::int64_t atoms :
       session.items_or(on_cpu ? Sizes{4000, 32'000} : Sizes{4000, 32'000, 256'000, 1'048'576})) {
    if (session.wants("nve")) time_liquid(session, "nve", atoms, {});
  }
  for (const auto& [name, options] : variants) {
    for (const std::int64_t atoms : session.items_or({on_cpu ? 4000 : 256'000})) {
      if (session.wants(name)) time_liquid(session, name, atoms, options);
    }
  }
}

}  // namespace lanewise::bench
