#include <cstdlib>
#include <iostream>
#include <string>

#include <lanewise/Accelerator/error.hpp>

#include "support/support.hpp"

namespace lanewise::test {
namespace {

std::string& device_name() {
  static std::string name = "cpu";
  return name;
}

Device named_device(const std::string& name) {
  const std::string emulator = "emulator";
  if (name.starts_with(emulator)) {
    return emulator_device({.lanes = std::stoi(name.substr(emulator.size())), .schedule = Schedule::shuffled});
  }
  for (const Platform platform : {Platform::cpu, Platform::cuda, Platform::hip}) {
    if (name == name_of(platform)) return find_device(platform);
  }
  throw std::invalid_argument{"unknown device " + name};
}

}  // namespace

const Device& device() {
  static const Device chosen = named_device(device_name());
  return chosen;
}

std::filesystem::path source_dir() { return LANEWISE_SOURCE_DIR; }

std::filesystem::path reference_dir() {
  const char* folder = std::getenv("LANEWISE_REFERENCE_DATA");
  return folder != nullptr ? folder : "";
}

boost::test_tools::assertion_result has_reference_data(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{!reference_dir().empty()};
  result.message() << "LANEWISE_REFERENCE_DATA is not set";
  return result;
}

boost::test_tools::assertion_result on_real_device(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{!emulated()};
  result.message() << "too slow on the emulator";
  return result;
}

boost::test_tools::assertion_result on_gpu(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{device().platform == Platform::cuda || device().platform == Platform::hip};
  result.message() << "it needs a GPU";
  return result;
}

boost::test_tools::assertion_result huge_tests_wanted(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{std::getenv("LANEWISE_HUGE_TESTS") != nullptr && !emulated()};
  result.message() << "it takes 35 GB of the device, or all of a GPU: set LANEWISE_HUGE_TESTS";
  return result;
}

}  // namespace lanewise::test

/// The static Boost.Test library calls this from its main().
boost::unit_test::test_suite* init_unit_test_suite(int argc, char* argv[]) {
  if (argc > 1) lanewise::test::device_name() = argv[1];
  try {
    lanewise::test::device();
  } catch (const lanewise::Error& error) {
    constexpr int skipped = 77;  // CTest's SKIP_RETURN_CODE
    std::cout << "skipped: " << error.what() << '\n';
    std::exit(skipped);
  }
  return nullptr;
}
