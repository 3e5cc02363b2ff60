/// @file
/// However a run is stopped, --resume ends with the very files of one that never was.
#include <csignal>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

constexpr auto liquid_stages = R"([[stages]]
name = "warm"
steps = 25
langevin = { temperature = 2, friction = 5 }
[[stages]]
name = "coast"
steps = 27
trajectory = "coast.dcd"
trajectory_every = 8
)";

constexpr auto peptide_stages = R"([[stages]]
name = "relax"
minimize.iterations = 4
restraints.stiffness = 10
[[stages]]
name = "warm"
steps = 5
restraints.stiffness = 5
trajectory = "warm.xyz"
trajectory_every = 4
[[stages]]
name = "press"
steps = 9
barostat.every = 2
)";

struct ResumeWorkspace : Workspace {
  static std::string run_into(const std::string& folder, const std::string& options = "") {
    return "run in.toml --output-dir " + folder + " " + options;
  }

  void use_liquid_stages() const {
    edit("[output]", "[output]\ncheckpoint_every = 15");
    use_stages(liquid_stages);
  }

  void use_peptide_stages() const {
    use_peptide();
    edit("[output]", "[output]\ncheckpoint_every = 3");
    use_stages(peptide_stages);
  }

  /// Resumes the run in the folder `stopped`, compares it with that in `whole`, and removes it.
  void check_resumes(const std::string& options = "") const {
    succeed(run_into("stopped", "--resume " + options));
    const auto expected = files_in("whole");
    const auto found = files_in("stopped");
    BOOST_TEST(expected.size() >= 2);
    BOOST_TEST(found.size() == expected.size());
    for (const auto& [name, contents] : expected) {
      BOOST_TEST((found.contains(name) && found.at(name) == contents), name << " differs");
    }
    std::filesystem::remove_all(path("stopped"));
  }

  [[nodiscard]] Outcome signal_at(int call, int signal, const std::string& options = "") const {
    return shell("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='" +
                 (program_dir() / "signal_at_write.so").string() +
                 "' SIGNAL_IN=stopped SIGNAL=" + std::to_string(signal) + " SIGNAL_AT=" + std::to_string(call) + " " +
                 on_device(run_into("stopped", options)) + "; exit $?");
  }

  /// Signals a run at every `stride`-th call that changes a file, and resumes it.
  /// @returns how many runs were stopped.
  [[nodiscard]] int sweep(int signal, int stride) const {
    // A GPU takes long to start.
    if (device().platform != Platform::cpu) stride += 3;
    for (int stopped = 0;; ++stopped) {
      const int call = 1 + stopped * stride;
      BOOST_TEST_INFO_SCOPE("signal " << signal << " at call " << call);
      const Outcome outcome = signal_at(call, signal);
      BOOST_TEST_REQUIRE((outcome.status == 0 || outcome.status == 128 + signal), outcome.err);
      check_resumes();
      if (outcome.status == 0) return stopped;
    }
  }

  void check_full_disk(int blocks, const std::string& file) const {
    BOOST_TEST_INFO_SCOPE(blocks << " blocks");
    // The pipe carries the message past the limit.
    const Outcome outcome = shell("(ulimit -f " + std::to_string(blocks) + "; " + on_device(run_into("stopped")) +
                                  " 2>&1 >/dev/null; echo status $?) | cat");
    check_contains(outcome.out, "cannot write stopped/" + file + ": File too large\nstatus 1");
    check_resumes();
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_resume, ResumeWorkspace)

BOOST_AUTO_TEST_CASE(a_liquid_survives_a_kill_at_every_write) {
  use_liquid_stages();
  succeed(run_into("whole"));
  BOOST_TEST(sweep(SIGKILL, 1) >= 6);
}

BOOST_AUTO_TEST_CASE(molecules_survive_kills) {
  use_peptide_stages();
  succeed(run_into("whole"));
  BOOST_TEST(sweep(SIGKILL, 3) >= 6);
}

BOOST_AUTO_TEST_CASE(molecules_survive_signals) {
  use_peptide_stages();
  succeed(run_into("whole"));
  BOOST_TEST(sweep(SIGTERM, 7) >= 1);
}

BOOST_AUTO_TEST_CASE(a_signal_ends_a_minimisation_at_once) {
  use_peptide_stages();
  edit("iterations = 4", "iterations = 1e9\nminimize.force_tolerance = 0");
  const Outcome outcome = signal_at(1, SIGINT);
  BOOST_TEST(outcome.status == 130);
  check_contains(outcome.err, "interrupted at step 0 of 14; pass --resume");
  BOOST_TEST(outcome.out == "");
}

BOOST_AUTO_TEST_CASE(a_resumed_run_survives_a_kill_too) {
  use_liquid_stages();
  succeed(run_into("whole"));
  for (int call = 1; call <= 8; ++call) {
    BOOST_TEST_INFO_SCOPE("call " << call);
    succeed(run_into("stopped", "--steps 23"));
    BOOST_TEST(signal_at(call, SIGKILL, "--resume").status == 128 + SIGKILL);
    check_resumes();
  }
}

BOOST_AUTO_TEST_CASE(a_kill_while_overwriting_mixes_no_runs) {
  succeed(run_into("whole"));
  for (int call = 3; call <= 6; ++call) {
    BOOST_TEST_INFO_SCOPE("call " << call);
    succeed(run_into("stopped", "--steps 100 --precision double"));
    BOOST_TEST(signal_at(call, SIGKILL, "--overwrite").status == 128 + SIGKILL);
    check_resumes();
  }
}

BOOST_AUTO_TEST_CASE(signals_from_outside_leave_no_trace) {
  edit("[output]", "[langevin]\ntemperature = 1\nfriction = 1\n[output]\ncheckpoint_every = 170");
  edit("log_every = 10\ntrajectory_every = 20", "log_every = 100\ntrajectory_every = 250");
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    BOOST_TEST_INFO_SCOPE("signal " << signal);
    const Outcome outcome = shell(started(run_into("stopped", "--steps 1e9"), "grep -qs ^300, stopped/in.csv") +
                                  "kill -" + std::to_string(signal) + " $!; wait $!");
    BOOST_TEST(outcome.status == 128 + signal);
    const long last_whole_row = std::stol(shell("tail -n 2 stopped/in.csv").out);
    const std::string steps = "--steps " + std::to_string(last_whole_row + 777);
    succeed(run_into("whole", "--overwrite " + steps));
    check_resumes(steps);
  }
}

BOOST_AUTO_TEST_CASE(a_liquid_survives_a_full_disk) {
  edit("steps = 25", "steps = 300");
  edit("[output]", "[output]\ncheckpoint_every = 70");
  succeed(run_into("whole"));
  check_full_disk(0, "in.checkpoint");
  for (const int blocks : {4, 60, 200}) check_full_disk(blocks, "in.trajectory.xyz");
}

BOOST_AUTO_TEST_CASE(molecules_survive_a_full_disk) {
  use_peptide();
  edit("steps = 6", "steps = 17");
  edit("trajectory_every = 2", "trajectory_every = 1\ncheckpoint_every = 5");
  succeed(run_into("whole"));
  check_full_disk(100, "in.restart.rst7");
  check_full_disk(1000, "in.dcd");
  edit("[output]", "[output]\nrestart = false\ntrajectory = false");
  std::filesystem::remove_all(path("whole"));
  succeed(run_into("whole"));
  check_full_disk(100, "in.checkpoint");
}

BOOST_AUTO_TEST_CASE(a_finished_run_grows_as_if_it_had_been_longer) {
  use_liquid_stages();
  succeed(run_into("whole", "--steps 200"));
  for (const std::string steps : {"0", "13", "25", "25", "41", "52", "97"}) {
    succeed(run_into("stopped", "--resume --steps " + steps));
    BOOST_TEST(read_log("stopped/in.csv").at("step").back() == std::stod(steps));
  }
  check_resumes("--steps 200");
}

BOOST_AUTO_TEST_CASE(a_finished_run_takes_more_stages) {
  use_peptide_stages();
  succeed(run_into("whole"));
  const std::string input = read("in.toml");
  for (const std::string next : {"warm", "press"}) {
    write("in.toml", input.substr(0, input.find("[[stages]]\nname = \"" + next)));
    succeed(run_into("stopped", "--resume"));
  }
  write("in.toml", input);
  check_resumes();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
