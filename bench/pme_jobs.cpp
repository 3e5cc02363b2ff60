#include "pme_jobs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <numbers>

#include <fmt/format.h>

#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/prmtop.hpp>

#include "openmm_peer.hpp"

namespace lanewise::bench {
namespace {

/// In kcal/mol/Angstrom. With it, DHFR ends as low as with OpenMM's default.
constexpr double force_tolerance = 0.15;
constexpr double friction = 1e-3;
constexpr double bond_length = 0.9572;
constexpr double bond_angle = 104.52 * std::numbers::pi / 180;

/// Jorgensen's TIP3P, with Amber's parameters.
Topology water_topology(int molecules) {
  const double sigma6 = std::pow(3.15075, 6);
  constexpr double epsilon = 0.152;
  Topology topology{.type_count = 2,
                    .lennard_jones = {{4 * epsilon * sigma6 * sigma6, 4 * epsilon * sigma6}, {}, {}, {}}};
  const double span = 2 * bond_length * std::sin(bond_angle / 2);
  for (int oxygen = 0; oxygen < 3 * molecules; oxygen += 3) {
    topology.masses.insert(topology.masses.end(), {15.9994, 1.008, 1.008});
    topology.charges.insert(topology.charges.end(), {-0.834, 0.417, 0.417});
    topology.atomic_numbers.insert(topology.atomic_numbers.end(), {8, 1, 1});
    topology.types.insert(topology.types.end(), {0, 1, 1});
    for (const Constraint side : {Constraint{{oxygen, oxygen + 1}, bond_length},
                                  {{oxygen, oxygen + 2}, bond_length},
                                  {{oxygen + 1, oxygen + 2}, span}}) {
      topology.constraints.push_back(side);
      topology.exclusions.push_back(side.atoms);
    }
  }
  return topology;
}

/// The place of a point in a cube of `side` points along each axis.
Vec3d grid_point(int point, int side) {
  return Vec3i{point / side / side, point / side % side, point % side}.as<double>();
}

/// Molecules that are turned at random, on a grid at the model's own density.
Coordinates water_on_grid(int molecules, std::uint64_t seed) {
  constexpr double volume_each = 30.37;
  const double edge = std::cbrt(volume_each * molecules);
  const int side = static_cast<int>(std::ceil(std::cbrt(molecules) - 1e-9));
  std::uint64_t counter = mix(seed);
  const auto centred = [&] { return std::ldexp(static_cast<double>(mix(counter++)), -64) - 0.5; };
  const auto unit = [](Vec3d vector) { return (1 / length(vector)) * vector; };
  Coordinates grid{.cell = Cell::orthorhombic({edge, edge, edge})};
  for (int molecule = 0; molecule < molecules; ++molecule) {
    const Vec3d oxygen = (edge / side) * grid_point(molecule * side * side * side / molecules, side);
    const Vec3d along = unit({centred(), centred(), centred()});
    const Vec3d across = unit(cross(along, {centred(), centred(), centred()}));
    grid.positions.insert(grid.positions.end(),
                          {oxygen, oxygen + bond_length * along,
                           oxygen + bond_length * (std::cos(bond_angle) * along + std::sin(bond_angle) * across)});
  }
  return grid;
}

Coordinates tiled(const Molecules& molecules) {
  const auto& [cell, positions, velocities] = molecules.tile;
  const int copies = molecules.copies;
  Coordinates all{.cell = cell};
  for (Vec3d& vector : all.cell.vectors) vector = copies * vector;
  for (int copy = 0; copy < copies * copies * copies; ++copy) {
    const Vec3d shift =
        Mat3<double>{cell.vectors[0], cell.vectors[1], cell.vectors[2]}.combine(grid_point(copy, copies));
    for (const Vec3d position : positions) all.positions.push_back(position + shift);
    all.velocities.insert(all.velocities.end(), velocities.begin(), velocities.end());
  }
  return all;
}

/// The note gets the memory that Lanewise itself allocated.
Run run_ours(const Session& session, const Job& job, std::string& note) {
  SimulationOptions options{.time_step = job.time_step};
  if (job.ensemble != Ensemble::nve) options.thermostat = Langevin{bath_temperature, friction, session.seed};
  if (job.ensemble == Ensemble::npt) options.barostat = Barostat{.pressure = 1, .interval = 25};
  const Stream stream{session.stream.device()};
  Simulation simulation{stream, tiled(job.molecules), {job.molecules.topology}, options};
  const auto potential = [&](const Observables& now) {
    return now.potential_energy + (options.barostat ? now.terms.dispersion_correction : 0);
  };
  Run run{.first_energy = potential(simulation.measure())};
  const auto advance = [&](int steps) {
    if (job.ensemble != Ensemble::minimum) return simulation.advance(steps);
    simulation.minimize({.iterations = steps, .force_tolerance = force_tolerance});
  };
  advance(job.settling);
  const std::int64_t builds = simulation.list_builds();
  while (std::ssize(run.samples) < job.samples) {
    Observables now;
    const double seconds = host_seconds([&] {
      advance(job.interval);
      now = simulation.measure();
    });
    run.samples.push_back({seconds, potential(now), now.kinetic_energy, now.temperature, simulation.cell().volume()});
  }
  run.gpu_mebibytes = gpu_mebibytes_in_use(stream.device());
  note = fmt::format("{} builds, {} MiB of arrays", simulation.list_builds() - builds, stream.peak_bytes() >> 20);
  return run;
}

double step_microseconds(const Job& job, Run run) {
  std::ranges::sort(run.samples, {}, &Sample::seconds);
  return 1e6 * run.samples[run.samples.size() / 2].seconds / (job.ensemble == Ensemble::minimum ? 1 : job.interval);
}

std::vector<std::optional<Run>> run_openmm(const Session& session, const std::vector<Job>& jobs) {
  std::vector<std::optional<Run>> runs(jobs.size());
  if (!session.peers) return runs;
  if (!OpenmmRun::installed()) {
    std::cerr << "Skipped OpenMM: python3 cannot import it\n";
    return runs;
  }
  std::deque<OpenmmRun> processes;
  for (const Job& job : jobs) processes.emplace_back(job, session.stream.device());
  for (OpenmmRun& process : processes) process.wait_until_prepared();
  for (std::size_t job = 0; job < jobs.size(); ++job) runs[job] = processes[job].finish();
  return runs;
}

}  // namespace

std::optional<Molecules> dhfr() {
  const char* reference = std::getenv("LANEWISE_REFERENCE_DATA");
  if (reference == nullptr) {
    std::cerr << "Skipped dhfr_jac: LANEWISE_REFERENCE_DATA is not set\n";
    return std::nullopt;
  }
  const auto folder = std::filesystem::path{reference} / "amber";
  Molecules molecules{.tile = read_amber_restart(folder / "dhfr_jac.inpcrd.gz").coordinates,
                      .prmtop = folder / "dhfr_jac.prmtop.gz"};
  molecules.topology = read_prmtop(molecules.prmtop).topology;
  constrain(molecules.topology, Constraints::hydrogen_bonds);
  return molecules;
}

Molecules water(const Session& session, std::int64_t atoms) {
  constexpr std::int64_t fewest = 750;  // for a box of twice the cutoff
  if (atoms < fewest || atoms > max_topology_atoms)
    throw InvalidInput{fmt::format("a water box has {} to {} atoms, not {}", fewest, max_topology_atoms, atoms)};
  const int copies = std::max(static_cast<int>(std::lround(std::cbrt(static_cast<double>(atoms) / 3000))), 1);
  const int tiles = copies * copies * copies;
  const int molecules = static_cast<int>(atoms / 3 / tiles);

  const ForceField force_field{water_topology(molecules)};
  Coordinates tile = water_on_grid(molecules, session.seed);
  draw_velocities(tile, force_field.topology, bath_temperature, session.seed);
  Simulation melt{session.stream,
                  tile,
                  force_field,
                  {.time_step = 2, .thermostat = Langevin{bath_temperature, 5 * friction, session.seed + 1}}};
  melt.minimize({.iterations = 50});
  melt.advance(session.stream.device().platform == Platform::cpu ? 2500 : 5000);
  return {water_topology(tiles * molecules), {tile.cell, melt.positions(), melt.velocities()}, copies};
}

void compare(const Session& session, const std::vector<Job>& jobs,
             const std::function<void(const Job&, Comparison&)>& judge) {
  const auto openmm_runs = run_openmm(session, jobs);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    Comparison result{.openmm = openmm_runs[index], .row = {job.name, job.molecules.topology.atoms()}};
    auto& [ours, openmm, row] = result;
    ours = run_ours(session, job, row.note);
    row.ours = step_microseconds(job, ours);
    if (ours.gpu_mebibytes) row.note += fmt::format(", {} MiB in use on the GPU", *ours.gpu_mebibytes);
    if (openmm) {
      require_right(std::abs(ours.first_energy / openmm->first_energy - 1) < 1e-3,
                    fmt::format("{} starts at {} kcal/mol, and in OpenMM at {}", job.name, ours.first_energy,
                                openmm->first_energy));
      row.peer = session.stream.device().platform == Platform::cpu ? "openmm-cpu" : "openmm-mixed";
      row.peer_time = step_microseconds(job, *openmm);
      if (openmm->gpu_mebibytes) row.note += fmt::format(" (OpenMM {})", *openmm->gpu_mebibytes);
    }
    judge(job, result);
  }
}

}  // namespace lanewise::bench
