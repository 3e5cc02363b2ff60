/// @file
/// `lanewise generate`. The tests of Generator run the sources.
#include <nlohmann/json.hpp>

#include <lanewise/Generator/generate.hpp>

#include "workspace.hpp"

namespace lanewise::test {

using namespace generator;

BOOST_FIXTURE_TEST_SUITE(generate_command, Workspace)

BOOST_AUTO_TEST_CASE(the_examples_in_the_manual) {
  const Outcome outcome = shell("sh -e '" LANEWISE_GENERATE_EXAMPLES "'");
  BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
  BOOST_TEST(outcome.out ==
             "wide/sort.cl\nwide/sort.json\npairs/sort.comp\npairs/sort.json\ncells/by_cell.cu\ncells/by_cell.json\n");
  BOOST_TEST(nlohmann::json::parse(read("wide/sort.json"))["lanes"] == 16);
  BOOST_TEST(nlohmann::json::parse(read("pairs/sort.json"))["kernels"][1]["threads"] == 96);
  const auto first = nlohmann::json::parse(read("cells/by_cell.json"))["launches"][0];
  BOOST_TEST(first["kernel"] == "by_cell_tiles");
  BOOST_TEST(first["blocks"] == 25);
  BOOST_TEST(first["job"]["stride"] == 100'000);
}

BOOST_AUTO_TEST_CASE(every_option_reaches_the_library) {
  succeed(
      "generate --target glsl --key i64 --value u32 --descending --preset nvidia --lanes 8 --keys-per-lane 5 "
      "--shared-bytes 6000 --exchange local --name mine --count 70 --rows 90 -o a/b");
  const GeneratedSort sort = generate({.target = Target::glsl,
                                       .key = KeyType::i64,
                                       .value = ValueType::u32,
                                       .descending = true,
                                       .preset = Preset::nvidia,
                                       .lanes = 8,
                                       .keys_per_lane = 5,
                                       .shared_bytes = 6000,
                                       .exchange = Exchange::local,
                                       .name = "mine"});
  BOOST_TEST((read("a/b/mine.comp") == sort.source));
  BOOST_TEST(read("a/b/mine.json") == manifest_of(sort, Extent{70, 90}));
}

BOOST_AUTO_TEST_CASE(bad_input_creates_nothing) {
  check_refused("generate -o out", "--target is required");
  check_refused("generate --target metal -o out", "must be one of opencl, glsl, cuda, not 'metal'");
  check_refused("generate --target opencl --key u16 -o out", "must be one of u32, i32, f32, u64, i64, f64");
  check_refused("generate --target opencl --lanes 12 -o out", "4, 8, 16, 32 or 64 lanes, not 12");
  check_refused("generate --target opencl --lanes many -o out", "--lanes");
  check_refused("generate --target opencl --name ../up -o out", "a name is a letter");
  check_refused("generate --target opencl --count 2000000000 -o out", "between 0 and 1073741824 elements");
  check_refused("generate --target opencl -o in.toml", "cannot write in.toml/sort.cl");
}

BOOST_AUTO_TEST_CASE(files_are_replaced_only_on_request) {
  write("sort.json", "mine");
  check_refused("generate --target cuda -o .", "sort.json already exists");
  BOOST_TEST(read("sort.json") == "mine");
  succeed("generate --target cuda -o . --overwrite");
  BOOST_TEST(nlohmann::json::parse(read("sort.json"))["source"] == "sort.cu");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
