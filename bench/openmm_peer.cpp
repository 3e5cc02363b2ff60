#include "openmm_peer.hpp"

#include <array>
#include <cstdlib>
#include <fstream>
#include <utility>

#include <fmt/format.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Formats/amber_restart.hpp>

namespace lanewise::bench {
namespace {

constexpr std::string_view script =
#include "openmm_peer.inc"
    ;

/// A path as one word of a shell command.
std::string word(const std::filesystem::path& path) {
  std::string quoted = "'";
  for (const char c : path.string()) quoted += c == '\'' ? "'\\''" : std::string{c};
  return quoted + "'";
}

std::optional<double> read_number(FILE* output) {
  double number = 0;
  return output != nullptr && std::fscanf(output, "%lf", &number) == 1 ? std::optional{number} : std::nullopt;
}

}  // namespace

std::optional<double> gpu_mebibytes_in_use(const Device& device) {
  if (device.platform != Platform::cuda) return std::nullopt;
  const auto query =
      fmt::format("nvidia-smi -i {} --query-gpu=memory.used --format=csv,noheader,nounits", device.index);
  FILE* output = popen(query.c_str(), "r");
  const auto mebibytes = read_number(output);
  if (output != nullptr) pclose(output);
  return mebibytes;
}

bool OpenmmRun::installed() { return std::system("python3 -c 'import openmm' 2>/dev/null") == 0; }

OpenmmRun::OpenmmRun(const Job& job, const Device& device) : job_{job}, device_{device} {
  std::string pattern = std::filesystem::temp_directory_path() / "lanewise-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error{"cannot make the folder " + pattern};
  folder_ = pattern;
  std::ofstream{folder_ / "peer.py"} << script;
  std::ofstream{folder_ / "start.rst7"} << format_amber_restart(job.molecules.tile);
  constexpr std::array ensembles{"nve", "nvt", "npt", "minimum"};
  const std::string command = fmt::format(
      "exec python3 {} {} {} --platform {} --threads {} --copies {} --ensemble {} --time-step {} --settling {} "
      "--samples {} --interval {}",
      word(folder_ / "peer.py"), word(folder_ / "start.rst7"),
      job.molecules.prmtop.empty() ? "" : "--prmtop " + word(job.molecules.prmtop), name_of(device.platform),
      device.platform == Platform::cpu ? device.multiprocessors : 1, job.molecules.copies,
      ensembles.at(static_cast<int>(job.ensemble)), job.time_step, job.settling, job.samples, job.interval);
  output_ = popen(command.c_str(), "r");
}

OpenmmRun::~OpenmmRun() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);  // which also ends a process that still waits
  if (output_ != nullptr) pclose(output_);
}

double OpenmmRun::next_number() {
  const auto number = read_number(output_);
  if (!number) throw Error{"OpenMM failed on " + job_.name + "; --no-peers runs without it"};
  return *number;
}

void OpenmmRun::wait_until_prepared() { run_.first_energy = next_number(); }

Run OpenmmRun::finish() {
  const auto with_process = gpu_mebibytes_in_use(device_);
  std::ofstream{folder_ / "go"} << '\n';
  while (std::ssize(run_.samples) < job_.samples)
    run_.samples.push_back({next_number(), next_number(), next_number(), next_number(), next_number()});
  pclose(std::exchange(output_, nullptr));
  if (const auto without = gpu_mebibytes_in_use(device_); with_process && without)
    run_.gpu_mebibytes = *with_process - *without;
  return run_;
}

}  // namespace lanewise::bench
