// The time of a step with PME: DHFR, and boxes of water at 2 fs with a thermostat. And that of minimising DHFR.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lanewise/Accelerator/thread_stacks.hpp>

#include "pme_jobs.hpp"

namespace lanewise::bench {
namespace {

constexpr std::int64_t dhfr_atoms = 23'558;

void check(const Job& job, Comparison& result) {
  const Sample& first = result.ours.samples.front();
  const Sample& last = result.ours.samples.back();
  const double atoms = job.molecules.topology.atoms();
  const auto require = [&](bool right, const std::string& fault) {
    require_right(right, fmt::format("{}, {} atoms at {:.1f} us a step: {}", job.name, atoms, result.row.ours, fault));
  };
  // The bounds allow the bias of the time step and five standard deviations of one tile, whose copies start alike.
  const double noise = 1 / std::sqrt(job.molecules.tile.positions.size());
  result.row.note += fmt::format("; {:.1f} K", last.temperature);
  require(std::abs(last.temperature / bath_temperature - 1) < 0.02 + 5 * noise,
          fmt::format("the temperature is {} K", last.temperature));
  if (job.ensemble == Ensemble::nve) {
    const double change = last.potential_energy + last.kinetic_energy - first.potential_energy - first.kinetic_energy;
    require(std::abs(change) < 1e-3 * last.kinetic_energy, fmt::format("the energy changed by {} kcal/mol", change));
  }
  if (job.molecules.prmtop.empty()) {
    constexpr double liquid = -9.52;  // kcal/mol for each molecule, within the cutoff
    const double each = 3 * last.potential_energy / atoms;
    require(std::abs(each - liquid) < 0.05 + 10 * noise, fmt::format("a molecule has {} kcal/mol", each));
    result.row.note += fmt::format(", {:.2f} kcal/mol a molecule", each);
  }
}

}  // namespace

void pme_suite(Session& session) {
  const bool on_cpu = session.stream.device().platform == Platform::cpu;
  release_thread_stacks(session.stream.device());  // as `lanewise run` does
  std::vector<Job> jobs;
  const auto add = [&](const std::string& name, std::optional<Molecules> molecules, Ensemble ensemble, double step) {
    if (!molecules) return;
    const int atoms = molecules->topology.atoms();
    const int interval = on_cpu ? std::clamp(2'000'000 / atoms, 20, 500) : std::clamp(80'000'000 / atoms, 200, 2000);
    jobs.push_back({name, std::move(*molecules), ensemble, step, interval, 3, interval});
  };
  if (session.wants("dhfr_jac", dhfr_atoms)) add("dhfr_jac", dhfr(), Ensemble::nvt, 4);
  if (session.wants("dhfr_jac-nve", dhfr_atoms)) add("dhfr_jac-nve", dhfr(), Ensemble::nve, 2);
  if (session.wants("dhfr_jac-npt", dhfr_atoms)) add("dhfr_jac-npt", dhfr(), Ensemble::npt, 2);
  if (const auto molecules = session.wants("dhfr_jac-logged", dhfr_atoms) ? dhfr() : std::nullopt)
    jobs.push_back({"dhfr_jac-logged", *molecules, Ensemble::nvt, 2, on_cpu ? 20 : 1000, on_cpu ? 7 : 201, 10});
  using Sizes = std::vector<std::int64_t>;
  for (const std::int64_t atoms : session.items_or(on_cpu ? Sizes{3000} : Sizes{3000, 100'000, 1'000'000})) {
    if (session.wants("water")) add("water", water(session, atoms), Ensemble::nvt, 2);
  }
  compare(session, jobs, [&](const Job& job, Comparison& result) {
    check(job, result);
    session.report(result.row);
  });
}

void minimize_suite(Session& session) {
  const auto molecules = session.wants("dhfr_jac", dhfr_atoms) ? dhfr() : std::nullopt;
  if (!molecules) return;
  compare(session, {{"dhfr_jac", *molecules, Ensemble::minimum, 2, 1, 1, 10'000}},
          [&](const Job& /*job*/, Comparison& result) {
            const auto fall = [](const Run& run) { return run.first_energy - run.samples.back().potential_energy; };
            const double peers = result.openmm ? fall(*result.openmm) : 0;
            result.row.note += fmt::format("; down by {:.0f} kcal/mol (OpenMM {:.0f})", fall(result.ours), peers);
            require_right(fall(result.ours) > 0.99 * peers, "a minimisation ends too high: " + result.row.note);
            session.report(result.row);
          });
}

}  // namespace lanewise::bench
