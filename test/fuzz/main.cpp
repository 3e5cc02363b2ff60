/// @file
/// libFuzzer's entry points. LANEWISE_FUZZ_TARGET names the target, and LANEWISE_FUZZ_SEEDS the folder of all seeds.
#include <cstdint>
#include <cstdlib>
#include <iterator>

#include <lanewise/Accelerator/error.hpp>

#include "targets.hpp"

namespace {

namespace fs = std::filesystem;
using namespace lanewise::fuzz;

Targets::mapped_type target = nullptr;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  require(value != nullptr, "scripts/fuzz starts this program");
  return value;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::string name = variable("LANEWISE_FUZZ_TARGET");
  Targets targets = format_targets();
  targets.merge(run_targets());
  target = targets.at(name);
  // A seed that is refused would leave most of its parser unvisited, so here a refusal is a fault.
  for (const fs::path& seed : fs::directory_iterator{fs::path{variable("LANEWISE_FUZZ_SEEDS")} / name}) {
    std::ifstream file{seed, std::ios::binary};
    target({std::istreambuf_iterator<char>{file}, {}});
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target({data, data + size});
  } catch (const lanewise::Error& refusal) {
    require(*refusal.what() != '\0', "a refusal has a message");
  }
  return 0;
}
