#include "device.hpp"

#include <iostream>

namespace lanewise::test {
namespace {

using namespace generator;

GeneratorDevice chosen{};

void choose(std::span<char*> arguments) {
  constexpr auto targets = words_for(Target{});
  if (arguments.size() < 2 || std::ranges::count(targets, arguments[0]) == 0) {
    throw std::invalid_argument{"after --, give opencl, glsl or cuda; cpu or gpu; and perhaps the lanes"};
  }
  chosen.target = static_cast<Target>(std::ranges::find(targets, arguments[0]) - targets.begin());
  chosen.processor = std::string_view{arguments[1]} == "cpu" ? Processor::cpu : Processor::gpu;
  if (arguments.size() > 2) chosen.lanes = std::stoi(arguments[2]);
}

}  // namespace

const GeneratorDevice& generator_device() { return chosen; }

Shape OnRig::build(Options options) {
  const bool shuffles = chosen.lanes.value_or(0) > 0;
  if (shuffles && !options.lanes) options.lanes = chosen.lanes;
  Shape shape = rig->build(options);
  if (chosen.lanes && options.exchange == Exchange::automatic) {
    BOOST_TEST((shape.exchange == Exchange::shuffle) == shuffles);
  }
  return shape;
}

}  // namespace lanewise::test

/// The static Boost.Test library calls this from its main().
boost::unit_test::test_suite* init_unit_test_suite(int argc, char* argv[]) {
  lanewise::test::choose(std::span{argv + 1, argv + argc});
  try {
    const std::string name = lanewise::test::OnRig{}.rig->device_name();
    std::cout << "On " << name << '\n';
  } catch (const lanewise::generator::NoDevice& error) {
    constexpr int skipped = 77;  // CTest's SKIP_RETURN_CODE
    std::cout << "skipped: " << error.what() << '\n';
    std::exit(skipped);
  }
  return nullptr;
}
