// The manual's examples of reading and writing files. They name their files relative to the current folder.
#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/extended_xyz.hpp>
#include <lanewise/Formats/prmtop.hpp>

#include "Formats/files.hpp"

namespace fs = std::filesystem;
namespace test = lanewise::test;

namespace {

struct RestoresFolder {
  fs::path folder = fs::current_path();

  RestoresFolder() = default;
  RestoresFolder(const RestoresFolder&) = delete;
  RestoresFolder& operator=(const RestoresFolder&) = delete;
  ~RestoresFolder() {
    std::error_code ignored;
    fs::current_path(folder, ignored);
  }
};

std::string gro_frame(const std::string& x) {
  return "argon\n1\n    1AR      AR    1   " + x + "   0.000   0.000\n2 2 2\n";
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(the_last_frame_becomes_xyz, RestoresFolder) {
  const test::ScratchFile run{"run.gro.gz", test::gzipped(gro_frame("0.250") + gro_frame("0.500"))};
  fs::current_path(run.path().parent_path());
#include "structure.inc"
  test::check_close(lanewise::read_structure("last.xyz").positions, {{5, 0, 0}});
}

BOOST_FIXTURE_TEST_CASE(an_amber_system, RestoresFolder) {
  fs::current_path(test::source_dir() / "examples");
#include "amber.inc"
  BOOST_TEST(topology.atoms() == 3022);
  BOOST_TEST(start.positions.size() == 3022U);
  BOOST_TEST(topology.constraints.size() == 3U * 750 + 12);  // the waters, and the peptide's hydrogens
}
