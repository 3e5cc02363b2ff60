/// @file
/// Work from every layer whose results repeat bitwise, to be run under strain and compared with a quiet run.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::test {

/// Makes one call of the library, which may be repeated if it runs out of memory.
using Attempt = std::function<void(const std::function<void()>& call)>;

inline void once(const std::function<void()>& call) { call(); }

struct Job {
  std::string name;
  /// Makes no assertion, so that any thread can run it.
  std::function<std::vector<double>(Stream&, const Attempt&)> run;
};

std::vector<Job> strain_jobs();

}  // namespace lanewise::test
