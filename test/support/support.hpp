/// @file
/// What every suite shares: the device under test, reference data and a check on exception messages.
#pragma once

#include <exception>
#include <filesystem>
#include <string>
#include <string_view>

#include <boost/test/unit_test.hpp>

#include <lanewise/Accelerator/device.hpp>

namespace lanewise::test {

/// The device that the command line names after `--`: cpu, cuda, hip or emulatorN.
const Device& device();

inline bool emulated() { return device().platform == Platform::emulator; }

/// The root of the source tree.
std::filesystem::path source_dir();

/// The folder of third-party data that LANEWISE_REFERENCE_DATA names.
std::filesystem::path reference_dir();

/// A precondition that skips a test where that folder is not named.
boost::test_tools::assertion_result has_reference_data(boost::unit_test::test_unit_id);

/// A precondition for tests that are too slow on the emulator.
boost::test_tools::assertion_result on_real_device(boost::unit_test::test_unit_id);

/// A precondition for tests of CUDA and HIP alone.
boost::test_tools::assertion_result on_gpu(boost::unit_test::test_unit_id);

/// A precondition for tests that take tens of gigabytes: LANEWISE_HUGE_TESTS is set, and the device is real.
boost::test_tools::assertion_result huge_tests_wanted(boost::unit_test::test_unit_id);

/// Checks that `work` throws an `Exception` whose message contains `words`.
template <class Exception, class Work>
void check_throws(Work work, std::string_view words) {
  try {
    work();
    BOOST_ERROR("no exception; expected one that says: " << words);
  } catch (const Exception& error) {
    BOOST_TEST(std::string_view{error.what()}.find(words) != std::string_view::npos,
               '"' << error.what() << "\" should say \"" << words << '"');
  }
}

}  // namespace lanewise::test
