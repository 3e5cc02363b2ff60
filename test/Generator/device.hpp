/// @file
/// The device that generated sorts run on. The command line names it after `--`: a target, `cpu` or `gpu`, and the
/// lanes in which it must shuffle: 0 if it cannot, and nothing for any.
#pragma once

#include "rig.hpp"
#include "support/support.hpp"

namespace lanewise::test {

struct GeneratorDevice {
  generator::Target target;
  generator::Processor processor;
  std::optional<int> lanes;
};

const GeneratorDevice& generator_device();

/// A fixture with that device.
struct OnRig {
  std::unique_ptr<generator::Rig> rig = make_rig(generator_device().target, generator_device().processor);

  /// Builds a sort at the device's lanes, and checks that it shuffles where it should.
  generator::Shape build(generator::Options options);
};

/// A precondition.
struct Only {
  generator::Target target;

  boost::test_tools::assertion_result operator()(boost::unit_test::test_unit_id /*test*/) const {
    return generator_device().target == target;
  }
};

}  // namespace lanewise::test
