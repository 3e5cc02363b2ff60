/// @file
/// Input past a limit is refused by name, with too little memory to have tried it.
#include "workspace.hpp"

namespace lanewise::test {
namespace {

struct CappedWorkspace : Workspace {
  /// On the CPU, since a GPU's driver alone maps more than the cap.
  void check_over_limit(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = shell("ulimit -v 500000; OMP_NUM_THREADS=1 lanewise " + arguments + " --platform cpu");
    BOOST_TEST(outcome.status == 1, arguments);
    check_contains(outcome.err, words);
  }

  void check_input_over_limit(const std::string& from, const std::string& to, const std::string& words) const {
    with_edit(from, to, [&] { check_over_limit("run in.toml", words); });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(limits, CappedWorkspace)

BOOST_AUTO_TEST_CASE(headers_that_claim_a_trillion_atoms) {
  write("a.xyz", "1000000000000\n\n");
  write("a.gro", "title\n1000000000000\n");
  write("a.data", "title\n1000000000000 atoms\n");
  for (const std::string name : {"a.xyz", "a.gro", "a.data"})
    check_over_limit("neighbors --cutoff 1 " + name, "is above the limit of 2147483647");
  use_peptide();
  check_over_limit("energy a.gro --topology peptide.prmtop.gz", "is above the limit of 16777216");
}

BOOST_AUTO_TEST_CASE(a_netcdf_file_above_a_gibibyte) {
  use_peptide();
  write("a.nc", "CDF\x02");
  std::filesystem::resize_file(path("a.nc"), (1 << 30) + 1);
  check_over_limit("energy a.nc --topology peptide.prmtop.gz", "above the limit of 1 GiB");
}

BOOST_AUTO_TEST_CASE(input_files) {
  check_over_limit("run /dev/zero", "above the limit of 4 MiB");
  check_input_over_limit("cells = 3", "cells = 10_000",
                         "system asks for a lattice that cannot be made: a system has at most 268435456 atoms");
  check_input_over_limit("steps = 25", "steps = 1e300", "from 0 to 1000000000000000");

  std::string dotted, species;
  for (int part = 0; part < 400'000; ++part) dotted += "a.";
  check_input_over_limit("seed", dotted + "seed", "line 2: the line has more than the limit of 1000 dots");
  for (int type = 0; type < 256; ++type) species += "[species.A" + std::to_string(type) + "]\n";
  check_input_over_limit("[system]", species + "[system]", "species has more than the limit of 256 tables");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
