// Shapes, their refusal, and what is printed. No device is needed.
#include <nlohmann/json.hpp>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/generate.hpp>

#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::generator;
using test::check_throws;

BOOST_AUTO_TEST_SUITE(generating)

BOOST_AUTO_TEST_CASE(the_example_in_the_manual) {
#include "generate.inc"
  const auto parsed = nlohmann::json::parse(manifest);
  BOOST_TEST(parsed["source"] == "sort.cu");
  BOOST_TEST(parsed["tile"] == 4096);
  BOOST_TEST(parsed["job"].size() * sizeof(std::uint32_t) == sizeof(Job));
  for (const auto& kernel : parsed["kernels"]) {
    BOOST_TEST(sort.source.find("KERNEL void " + kernel["entry_point"].get<std::string>() + '(') != std::string::npos);
    BOOST_TEST(kernel["threads"] == 128);
  }
  BOOST_TEST(launches.size() == 5U);  // three tiles: their sort, and two rounds of a merge and a clean-up
}

BOOST_AUTO_TEST_CASE(every_preset_gives_a_short_source_for_every_item) {
  for (const auto& [preset, lanes] : {std::pair{Preset::portable, 32},
                                      {Preset::nvidia, 32},
                                      {Preset::amd_cdna, 64},
                                      {Preset::amd_rdna, 32},
                                      {Preset::intel, 16}}) {
    for (const ValueType value : {ValueType::none, ValueType::u32, ValueType::u64}) {
      for (const Target target : {Target::opencl, Target::glsl}) {
        const GeneratedSort sort = generate({.target = target, .value = value, .preset = preset});
        BOOST_TEST(sort.shape.lanes == lanes);
        BOOST_TEST(std::ranges::count(sort.source, '\n') <= 500);
        BOOST_TEST(sort.source.find_first_of('$') == std::string::npos);
        BOOST_TEST(sort.source.find("#include") == std::string::npos);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(what_is_left_out_shrinks_to_the_budget) {
  const Shape fewer_warps = shape_for({.keys_per_lane = 16, .shared_bytes = 5000});
  BOOST_TEST(fewer_warps.warps == 2);
  BOOST_TEST(fewer_warps.shared_bytes() == 64 * 17 * 4);
  BOOST_TEST(shape_for({.warps = 4, .shared_bytes = 5000}).keys_per_lane == 8);
}

BOOST_AUTO_TEST_CASE(shapes_that_cannot_work_are_refused) {
  const auto check_refused = [](const Options& options, std::string_view reason) {
    check_throws<InvalidInput>([&] { generate(options); }, reason);
  };
  for (const int lanes : {-8, 0, 2, 24, 128}) check_refused({.lanes = lanes}, "4, 8, 16, 32 or 64 lanes");
  for (const int count : {-1, 0, 129, std::numeric_limits<int>::max()}) {
    check_refused({.keys_per_lane = count}, "between 1 and 128 keys");
    check_refused({.warps = count}, "between 1 and 128 warps");
  }
  check_refused({.lanes = 64, .warps = 17}, "at most 1024 threads");
  check_refused({.keys_per_lane = 32, .warps = 8}, "need 33792 bytes of shared memory, but the budget is 16384");
  check_refused({.shared_bytes = -1}, "but the budget is -1");
  check_refused({.target = Target::cuda, .lanes = 64}, "a CUDA warp has 32 lanes");
  check_refused({.target = Target::cuda, .lanes = 8, .warps = 3}, "whole warps");
  check_refused({.target = Target::cuda, .warps = 16, .shared_bytes = 100'000}, "can declare only 49152");
  for (const char* name : {"", "1st", "../sort", "a b", "x(){}", "$tile", "a\n#define"}) {
    check_refused({.name = name}, "a name is a letter followed by");
  }
}

BOOST_AUTO_TEST_CASE(options_follow_the_device) {
  const auto fitted = [](const Options& options, const DeviceLimits& device) {
    return shape_for(fit_to_device(options, device));
  };
  const DeviceLimits intel{0x8086, {8, 16, 32}, 1024, 65'536};
  BOOST_TEST((fitted({}, intel).preset == Preset::intel));
  BOOST_TEST(fitted({}, intel).lanes == 16);
  BOOST_TEST((fitted({.lanes = 8}, intel).exchange == Exchange::shuffle));
  BOOST_TEST((fitted({.lanes = 64}, intel).exchange == Exchange::local));
  BOOST_TEST(fitted({}, {0x1002, {64}, 256, 65'536}).lanes == 64);
  BOOST_TEST(fitted({}, {0x1002, {32, 64}, 256, 65'536}).lanes == 32);

  const DeviceLimits small{0, {128}, 64, 4096};
  const Shape shape = fitted({}, small);
  BOOST_TEST((shape.exchange == Exchange::local));
  BOOST_TEST(shape.threads() <= 64);
  BOOST_TEST(shape.shared_bytes() <= 4096);
  check_throws<InvalidInput>([&] { fitted({.exchange = Exchange::shuffle}, small); }, "cannot shuffle");
  check_throws<InvalidInput>([&] { fitted({.warps = 4}, small); }, "the device allows 64");
}

BOOST_AUTO_TEST_SUITE_END()
