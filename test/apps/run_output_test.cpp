/// @file
/// What a run writes, and what is left when it ends early.
#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "workspace.hpp"

namespace lanewise::test {

using boost::test_tools::per_element;
using Steps = std::vector<double>;

BOOST_FIXTURE_TEST_SUITE(run_output, Workspace)

BOOST_AUTO_TEST_CASE(writes_the_first_step_the_last_and_those_due) {
  const Outcome outcome = succeed("run in.toml");
  BOOST_TEST(
      read("in.csv").starts_with("step,time,temperature,potential_energy,kinetic_energy,total_energy,pressure\n"));
  BOOST_TEST(read_log().at("step") == (Steps{0, 10, 20, 25}), per_element());
  BOOST_TEST(read_log().at("time").back() == 25 * 0.005);
  BOOST_TEST(frame_steps() == (Steps{0, 20, 25}), per_element());
  BOOST_TEST(std::ranges::count(outcome.out, '\n') == 2 + 4);
  check_contains(outcome.out, "potential_energy");
  check_contains(outcome.err, "mixed precision");
  check_contains(outcome.err, "steps/s");
  BOOST_TEST(outcome.err.find('\r') == std::string::npos);

  succeed("run in.toml --steps 20 --overwrite");
  BOOST_TEST(read_log().at("step") == (Steps{0, 10, 20}), per_element());
  BOOST_TEST(frame_steps() == (Steps{0, 20}), per_element());
}

BOOST_AUTO_TEST_CASE(writes_the_files_named) {
  edit("[output]", "[output]\nlog = \"thermo.csv\"\ntrajectory = false");
  succeed("run in.toml --output-dir new/folder");
  BOOST_TEST(shell("find . -type f | sort").out == "./in.toml\n./new/folder/in.checkpoint\n./new/folder/thermo.csv\n");
  edit("[output]", "[output]\ncheckpoint = false");
  succeed("run in.toml --output-dir other");
  BOOST_TEST(shell("ls other").out == "thermo.csv\n");
}

BOOST_AUTO_TEST_CASE(draws_a_progress_bar_on_a_terminal) {
  const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY);
  BOOST_REQUIRE(terminal >= 0 && ::grantpt(terminal) == 0 && ::unlockpt(terminal) == 0);
  const Outcome outcome = succeed("run in.toml 2>" + std::string{::ptsname(terminal)});
  std::string screen;
  for (char letter = 0; ::read(terminal, &letter, 1) == 1;) screen += letter;
  ::close(terminal);
  check_contains(screen, "#] 100%");
  BOOST_TEST(outcome.out.find('%') == std::string::npos);
}

BOOST_AUTO_TEST_CASE(keeps_existing_results) {
  write("in.trajectory.xyz", "earlier");
  check_refused("run in.toml", "in.trajectory.xyz already exists; pass --overwrite");
  BOOST_TEST(read("in.trajectory.xyz") == "earlier");

  write("in.csv", "earlier");
  edit("[output]", "[output]\ntrajectory = \".\"");
  check_refused("run in.toml --overwrite", "Is a directory");
  BOOST_TEST(read("in.csv") == "earlier");
}

BOOST_AUTO_TEST_CASE(never_overwrites_an_input) {
  start_from(dimer(1.5));
  std::filesystem::create_symlink("start.xyz", path("in.trajectory.xyz"));
  check_refused("run in.toml --overwrite", "in.trajectory.xyz is an input");
  BOOST_TEST(read("start.xyz") == dimer(1.5));
  edit("[output]", "[output]\nlog = \"in.toml\"");
  check_refused("run in.toml --overwrite", "in.toml is an input");
}

BOOST_AUTO_TEST_CASE(keeps_outputs_apart) {
  write("in.csv", "");
  check_refused("run in.toml >in.csv", "in.csv is both an output file and the target of a redirection");
  edit("[output]", "[output]\nlog = \"same\"\ntrajectory = \"./same\"");
  check_refused("run in.toml", "the log and the trajectory are both same");
}

BOOST_AUTO_TEST_CASE(names_the_step_of_a_blow_up) {
  edit("0.005", "0.1");
  edit("log_every = 10\ntrajectory_every = 20", "log_every = 1\ntrajectory_every = 1");
  const Outcome outcome = shell(on_device("run in.toml --steps 1000"));
  BOOST_TEST(outcome.status == 1);
  const Steps steps = read_log().at("step");
  check_contains(outcome.err, "step " + std::to_string(steps.size()));
  BOOST_TEST(frame_steps() == steps, per_element());
  for (const char* word : {"nan", "inf"}) {
    BOOST_TEST((outcome.out + read("in.trajectory.xyz")).find(word) == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(a_failed_write_leaves_whole_frames) {
  const Outcome outcome = shell("ulimit -f 100; " + on_device("run in.toml --steps 1000"));
  BOOST_TEST(outcome.status == 1);
  check_contains(outcome.err, "cannot write in.trajectory.xyz: File too large");
  BOOST_TEST(frame_steps().size() >= 2);

  edit("[output]", "[output]\nlog = \"/dev/full\"");
  const Outcome full = shell(on_device("run in.toml --overwrite"));
  BOOST_TEST(full.status == 1);
  check_contains(full.err, "cannot write /dev/full: No space left");
}

BOOST_AUTO_TEST_CASE(an_interrupt_saves_the_last_step) {
  edit("log_every = 10\ntrajectory_every = 20", "log_every = 1e9");
  const Outcome outcome =
      shell(started("run in.toml --steps 1e9", "[ -s in.trajectory.xyz ]") + "sleep 0.2; kill -INT $!; wait $!");
  BOOST_TEST(outcome.status == 130);
  const Steps steps = read_log().at("step");
  check_contains(outcome.err, "interrupted at step " + std::to_string(static_cast<long>(steps.back())));
  BOOST_TEST(frame_steps() == steps, per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
