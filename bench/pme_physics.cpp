// Long runs at 2 fs beside OpenMM: the energy drift of DHFR, and water at 300 K and 1 bar. Here the items are steps.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "pme_jobs.hpp"

namespace lanewise::bench {
namespace {

constexpr double time_step = 2;
constexpr int samples = 200;
constexpr std::size_t blocks = 10;

struct Estimate {
  double value;
  double error;  ///< the standard error, from the scatter of blocks of samples

  [[nodiscard]] std::string text(int decimals) const {
    return fmt::format("{0:.{2}f} +- {1:.{2}f}", value, error, decimals);
  }

  /// A difference that chance exceeds once in about 300 runs.
  [[nodiscard]] double margin(Estimate other) const { return 3.5 * std::hypot(error, other.error); }
};

double mean(std::span<const double> values) { return std::reduce(values.begin(), values.end()) / std::ssize(values); }

Estimate estimate_of(std::span<const double> independent) {
  const double centre = mean(independent);
  double squares = 0;
  for (const double value : independent) squares += (value - centre) * (value - centre);
  return {centre, std::sqrt(squares / (independent.size() * (independent.size() - 1)))};
}

template <class Quantity>
std::vector<double> block_means(const Run& run, Quantity quantity) {
  std::vector<double> means(blocks);
  for (std::size_t sample = 0; sample < samples; ++sample)
    means[sample * blocks / samples] += quantity(run.samples[sample]) * blocks / samples;
  return means;
}

/// In kcal/mol/ns. The energy walks at random, so it is the changes from block to block that are independent.
Estimate drift(const Job& job, const Run& run) {
  const double block_nanoseconds = 1e-6 * time_step * job.interval * samples / blocks;
  std::vector<double> rates = block_means(
      run, [&](const Sample& sample) { return (sample.potential_energy + sample.kinetic_energy) / block_nanoseconds; });
  std::adjacent_difference(rates.begin(), rates.end(), rates.begin());
  return estimate_of(std::span{rates}.subspan(1));
}

Estimate temperature(const Run& run) {
  return estimate_of(block_means(run, [](const Sample& sample) { return sample.temperature; }));
}

/// In g/cm^3.
Estimate density(const Job& job, const Run& run) {
  const std::vector<double>& masses = job.molecules.topology.masses;
  const double grams = std::reduce(masses.begin(), masses.end()) / constants::avogadro;
  return estimate_of(block_means(run, [&](const Sample& sample) { return grams / (1e-24 * sample.volume); }));
}

/// Adds the figures to the note, and returns whether they pass.
bool judge_drift(const Job& job, Comparison& result) {
  const Estimate ours = drift(job, result.ours);
  result.row.note += fmt::format("; drift {} kcal/mol/ns", ours.text(1));
  if (!result.openmm) return true;
  const Estimate theirs = drift(job, *result.openmm);
  result.row.note += fmt::format(" (OpenMM {})", theirs.text(1));
  return std::abs(ours.value) <= std::abs(theirs.value) + ours.margin(theirs);
}

bool judge_water(const Job& job, Comparison& result) {
  constexpr double time_step_bias = 0.005 * bath_temperature;
  const Estimate heat = temperature(result.ours);
  const Estimate ours = density(job, result.ours);
  result.row.note += fmt::format("; {} K and {} g/cm^3", heat.text(2), ours.text(4));
  const bool holds_temperature = std::abs(heat.value - bath_temperature) <= time_step_bias + heat.margin({});
  if (!result.openmm) return holds_temperature;
  const Estimate theirs = density(job, *result.openmm);
  result.row.note += fmt::format(" (OpenMM {} and {})", temperature(*result.openmm).text(2), theirs.text(4));
  return holds_temperature && std::abs(ours.value - theirs.value) <= ours.margin(theirs);
}

}  // namespace

void pme_physics_suite(Session& session) {
  const bool on_cpu = session.stream.device().platform == Platform::cpu;
  std::vector<Job> jobs;
  for (const std::int64_t steps : session.items_or({on_cpu ? 20'000 : 500'000})) {
    const int interval = static_cast<int>(std::clamp<std::int64_t>(steps / samples, 1, 1'000'000));
    const int settling = 10 * interval;
    if (const auto protein = session.wants("dhfr_jac-drift") ? dhfr() : std::nullopt)
      jobs.push_back({"dhfr_jac-drift", *protein, Ensemble::nve, time_step, settling, samples, interval});
    if (session.wants("water-npt"))
      jobs.push_back({"water-npt", water(session, 3000), Ensemble::npt, time_step, settling, samples, interval});
  }
  compare(session, jobs, [&](const Job& job, Comparison& result) {
    const bool passes = job.ensemble == Ensemble::nve ? judge_drift(job, result) : judge_water(job, result);
    result.row.items = std::int64_t{samples} * job.interval;
    session.report(result.row);
    require_right(passes, job.name + " is outside its statistical error");
  });
}

}  // namespace lanewise::bench
