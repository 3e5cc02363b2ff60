/// @file
/// `lanewise run`.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>

#include <fmt/format.h>

#include "commands.hpp"
#include "run/input.hpp"
#include "run/progress_bar.hpp"
#include "run/recorder.hpp"

namespace lanewise::app {
namespace {

using Clock = std::chrono::steady_clock;

/// Long enough to hide the wait that ends each advance(), and short enough to answer Ctrl-C promptly.
constexpr double chunk_seconds = 0.1;

std::atomic<int> stop_signal = 0;

void stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int received) { stop_signal = received; });
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>{Clock::now() - start}.count(); }

void describe(const Input& input, const Device& device) {
  fmt::print(stderr, "{} atoms, {} steps {}, {} precision, on {} ({})\n", input.system.positions.size(), input.steps,
             input.simulation.thermostat ? "with a Langevin thermostat" : "at constant energy",
             input.simulation.precision == Precision::mixed ? "mixed" : "double", name_of(device.platform),
             device.name);
  if (input.velocities_from_file) fmt::print(stderr, "Velocities: from {}\n", input.files.back().string());
  if (input.log.path) fmt::print(stderr, "Log: {}\n", input.log.path->string());
  if (input.trajectory.path) fmt::print(stderr, "Trajectory: {}\n", input.trajectory.path->string());
}

/// Steps until `last_step` or a signal.
/// @returns the seconds taken, output included.
double integrate(Simulation& simulation, Recorder& recorder, std::int64_t last_step) {
  const ProgressBar bar{last_step};
  const Clock::time_point start = Clock::now();
  std::int64_t chunk = 1;
  while (simulation.step() < last_step && stop_signal == 0) {
    const std::int64_t steps = std::min(chunk, std::min(recorder.next_step(), last_step) - simulation.step());
    const Clock::time_point chunk_start = Clock::now();
    simulation.advance(steps);
    if (steps == chunk && seconds_since(chunk_start) < chunk_seconds) chunk *= 2;
    bar.erase();
    recorder.record();
    bar.draw(simulation.step(), seconds_since(start));
  }
  return seconds_since(start);
}

void report_speed(const Input& input, std::int64_t steps, double seconds) {
  if (steps == 0) return;
  constexpr double seconds_per_day = 86400;
  const double steps_per_second = static_cast<double>(steps) / seconds;
  fmt::print(stderr, "Speed: {} steps in {:.2f} s, {:.1f} steps/s, {:.2f} million atom-steps/s", steps, seconds,
             steps_per_second, 1e-6 * steps_per_second * static_cast<double>(input.system.positions.size()));
  if (input.units.nanoseconds) {
    fmt::print(stderr, ", {:.1f} ns/day",
               steps_per_second * seconds_per_day * input.simulation.time_step * *input.units.nanoseconds);
  }
  fmt::print(stderr, "\n");
}

}  // namespace

int run_command(const RunOptions& options) {
  const Input input = read_input(options);
  const Device device = options.compute.device();
  Simulation simulation{Stream{device}, input.system, input.potential, input.simulation};
  stop_on_signals();
  Recorder recorder{input, simulation, options.overwrite};
  describe(input, device);
  recorder.record();
  const double seconds = integrate(simulation, recorder, input.steps);
  recorder.finish();
  report_speed(input, simulation.step(), seconds);
  if (simulation.step() == input.steps) return 0;
  fmt::print(stderr, "lanewise: interrupted at step {} of {}\n", simulation.step(), input.steps);
  return 128 + stop_signal;
}

}  // namespace lanewise::app
