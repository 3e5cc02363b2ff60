/// @file
/// OpenMM in a process of its own, through the `python3` on the path.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>

#include "pme_jobs.hpp"

namespace lanewise::bench {

/// The memory in use on an NVIDIA GPU by all processes. Nothing for another device.
std::optional<double> gpu_mebibytes_in_use(const Device& device);

class OpenmmRun {
 public:
  static bool installed();

  /// Starts to prepare the job, and returns at once.
  OpenmmRun(const Job& job, const Device& device);
  OpenmmRun(const OpenmmRun&) = delete;
  OpenmmRun& operator=(const OpenmmRun&) = delete;
  ~OpenmmRun();

  /// Returns once the process is idle.
  void wait_until_prepared();

  /// Takes the samples and ends the process.
  Run finish();

 private:
  double next_number();

  const Job& job_;
  const Device& device_;
  std::filesystem::path folder_;
  FILE* output_ = nullptr;
  Run run_;
};

}  // namespace lanewise::bench
