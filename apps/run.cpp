/// @file
/// `lanewise run`.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <lanewise/Accelerator/thread_stacks.hpp>

#include "commands.hpp"
#include "run/input.hpp"
#include "run/messages.hpp"
#include "run/recorder.hpp"
#include "run/stage_start.hpp"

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

/// Shows that `now - first` of the units of work up to `last` have taken since `start`.
void show_progress(Recorder& recorder, std::int64_t first, std::int64_t now, std::int64_t last,
                   Clock::time_point start) {
  recorder.show_progress(static_cast<double>(now) / static_cast<double>(last),
                         seconds_since(start) * static_cast<double>(last - now) / static_cast<double>(now - first));
}

/// Steps until the end of the stage or a signal.
/// @returns whether the stage is complete.
bool integrate(const Input& input, Simulation& simulation, Recorder& recorder) {
  const Stage& stage = recorder.stage();
  const std::int64_t first_step = simulation.step();
  recorder.record();
  const Clock::time_point start = Clock::now();
  std::int64_t chunk = 1;
  while (simulation.step() < stage.steps && stop_signal == 0) {
    const std::int64_t steps = std::min(chunk, std::min(recorder.next_step(), stage.steps) - simulation.step());
    const Clock::time_point chunk_start = Clock::now();
    simulation.advance(steps);
    if (steps == chunk && seconds_since(chunk_start) < chunk_seconds) chunk *= 2;
    recorder.record();
    show_progress(recorder, first_step, simulation.step(), stage.steps, start);
  }
  const double seconds = seconds_since(start);
  recorder.close_stage();
  if (simulation.step() > first_step)
    recorder.say(describe_speed(input, stage, simulation.step() - first_step, seconds));
  return simulation.step() == stage.steps;
}

/// A minimisation that a signal cuts short leaves no trace, so a resumed run does it again.
/// @returns whether the stage is complete.
bool minimize(Simulation& simulation, Recorder& recorder) {
  const MinimizeOptions& options = *recorder.stage().minimize;
  const double energy_before = simulation.measure().potential_energy;
  const Clock::time_point start = Clock::now();
  std::int64_t iterations = 0;
  const Minimized result = simulation.minimize(options, [&] {
    if (iterations > 0)
      show_progress(recorder, 0, std::min<std::int64_t>(iterations, options.iterations), options.iterations, start);
    ++iterations;
    return stop_signal == 0;
  });
  if (stop_signal != 0) return false;
  recorder.close_stage();
  recorder.say(describe_minimum(result, energy_before - simulation.measure().potential_energy));
  return true;
}

/// Takes the recorder's stage from where it is to its end.
/// @returns whether it got there.
bool run_stage(const Input& input, bool restored, Simulation& simulation, Recorder& recorder) {
  const Stage& stage = recorder.stage();
  if (!stage.name.empty()) recorder.say(describe_stage(stage));
  if (!stage.minimize) return integrate(input, simulation, recorder);
  if (!restored) return minimize(simulation, recorder);
  recorder.close_stage();
  return true;
}

/// @returns whether all stages are complete.
bool run_stages(const Stream& stream, const Input& input, bool restored, Simulation& simulation, Recorder& recorder) {
  try {
    while (run_stage(input, std::exchange(restored, false), simulation, recorder)) {
      if (&recorder.stage() == &input.stages[input.last_stage]) return true;
      if (stop_signal != 0) break;
      const Coordinates start = coordinates_of(simulation);
      recorder.enter_next_stage(start);
      std::ignore = Simulation{std::move(simulation)};  // frees the device's memory for the next
      simulation = start_stage(stream, input, recorder.stage(), start);
    }
    return false;
  } catch (const Unstable& error) {
    const Stage& stage = recorder.stage();
    if (stage.name.empty()) throw;
    throw Unstable{fmt::format("in stage {}, counting steps from its start: {}", stage.name, error.what())};
  }
}

}  // namespace

int run_command(const RunOptions& options) {
  const Input input = read_input(options);
  const Stream stream{options.compute.device()};
  release_thread_stacks(stream.device());
  RunFiles files{input, options};
  Progress progress = files.load_checkpoint().value_or(Progress{});
  const bool restored = progress.begun();
  Simulation simulation =
      start_stage(stream, input, input.stages[progress.stage], progress.stage == 0 ? input.start : progress.start);
  if (restored) simulation.restore(progress.state);

  const std::string description = describe_run(input, options, stream.device(), progress);
  progress.device = describe_device(stream.device());
  stop_on_signals();
  Recorder recorder{input, files, simulation, std::move(progress)};
  recorder.say(description);
  const bool complete = run_stages(stream, input, restored, simulation, recorder);
  recorder.finish();
  if (complete) return 0;
  fmt::print(stderr, "lanewise: interrupted at step {} of {}{}\n", recorder.stage().first_step + simulation.step(),
             input.stages[input.last_stage].last_step(), input.checkpoint ? "; pass --resume to go on" : "");
  return 128 + stop_signal;
}

}  // namespace lanewise::app
