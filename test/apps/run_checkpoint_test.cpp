/// @file
/// What --resume refuses and allows, and how a run's files are protected.
#include <utility>

#include <nlohmann/json.hpp>

#include <lanewise/Formats/checkpoint.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

using boost::test_tools::per_element;
using Steps = std::vector<double>;

struct CheckpointWorkspace : Workspace {
  void check_nothing_lost(const std::string& options, const std::string& words) const {
    const auto before = files_in(".");
    check_refused("run in.toml " + options, words);
    BOOST_TEST((files_in(".") == before), "files changed before: " << words);
  }

  /// Checks the refusal while a file has other contents.
  void check_with(const std::string& name, const std::string& contents, const std::string& words) const {
    const std::string original = read(name);
    write(name, contents);
    check_nothing_lost("--resume", words);
    write(name, original);
  }

  void check_change(const std::string& from, const std::string& to, const std::string& words) const {
    with_edit(from, to, [&] { check_nothing_lost("--resume", words); });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_checkpoint, CheckpointWorkspace)

BOOST_AUTO_TEST_CASE(a_new_run_keeps_an_old_checkpoint) {
  succeed("run in.toml");
  check_nothing_lost("", "in.checkpoint already exists; pass --overwrite to start afresh, or --resume");
  edit("[output]", "[output]\nlog = false\ntrajectory = false");
  check_nothing_lost("", "in.checkpoint already exists");
}

BOOST_AUTO_TEST_CASE(refuses_another_liquid_or_other_settings) {
  succeed("run in.toml");
  check_change("cells = 3", "cells = 4", "cannot resume from in.checkpoint: it is of another system");
  check_change("sigma = 1.0", "mass = 2", "another system");
  check_change("0.8", "0.7", "the starting structure was");
  check_change("sigma = 1.0", "sigma = 0.9", "species.Ar.sigma was 1 and is now 0.9");
  check_change("2.5", "2.4", "potential.cutoff was 2.5 and is now 2.4");
  check_change("2.5", "2.5\nform = \"truncated\"", "potential.form was shifted and is now truncated");
  check_change("0.005", "0.004", "time_step was 0.005 and is now 0.004");
  check_change("0.005", "0.005\nskin = 0.1", "dynamics.skin was not set and is now 0.1");
  check_change("seed = 1", "seed = 2", "seed was 1 and is now 2");
  check_change("1.5", "1.6", "the temperature of new velocities was 1.5");
  check_change("[output]", "[langevin]\ntemperature = 1\nfriction = 2\n[output]", "langevin.friction was not set");
  check_change("[output]", "[output]\ncheckpoint = false", "output.checkpoint is false");
  check_nothing_lost("--resume --precision double", "--precision was mixed and is now double");
  check_nothing_lost("--resume --steps 24", "it is at step 25, and the run would end at step 24");
  use_peptide();
  check_nothing_lost("--resume", "another system");
}

BOOST_AUTO_TEST_CASE(refuses_other_settings_of_molecules) {
  use_peptide();
  use_stages("[[stages]]\nname = \"a\"\nsteps = 2\nrestraints.stiffness = 1\n");
  const std::string second = "[[stages]]\nname = \"b\"\nsteps = 3\nbarostat = true\n";
  append(second);
  succeed("run in.toml");
  check_change("5e-3", "4e-3", "potential.ewald_tolerance was 0.005");
  check_change("5e-3", "5e-3\nconstraints = \"water\"", "potential.constraints was hydrogen-bonds and is now water");
  check_change("5e-3", "5e-3\nhydrogen_mass = 3", "potential.hydrogen_mass was not set and is now 3");
  check_change("stiffness = 1", "stiffness = 2", "restraints in stage 1 was");
  check_change("steps = 2", "steps = 4", "steps in stage 1 was 2 and is now 4");
  check_change("barostat = true", "barostat.pressure = 2", "barostat.pressure in stage 2 was 1 and is now 2");
  check_change(second, "", "it is in stage 2, which the input does not have");
  check_change("trajectory_every = 2", "trajectory_every = 1", "in.a.dcd has a frame every 2 steps");
  check_nothing_lost("--resume --steps 1", "it is past step 1");
}

BOOST_AUTO_TEST_CASE(refuses_a_damaged_checkpoint) {
  succeed("run in.toml");
  std::string bytes = read("in.checkpoint");
  check_with("in.checkpoint", bytes.substr(0, bytes.size() / 2), "cut short");
  check_with("in.checkpoint", "", "there is no checkpoint in in.checkpoint to resume from");
  check_with("in.checkpoint", read("in.csv"), "not a Lanewise checkpoint");
  bytes[bytes.size() / 2] ^= 1;
  check_with("in.checkpoint", bytes, "damaged");
  std::filesystem::remove(path("in.checkpoint"));
  check_nothing_lost("--resume", "in.csv already exists; there is no checkpoint");
}

BOOST_AUTO_TEST_CASE(refuses_notes_that_no_run_writes) {
  using nlohmann::json;
  edit("[output]", "[output]\ntrajectory = \"in.dcd\"");
  succeed("run in.toml");
  for (const auto& [place, value] : {std::pair<const char*, json>{"/written/frame", INT64_MAX},
                                     {"/written/row", -2},
                                     {"/stage", 1e300},
                                     {"/start/cell", json::binary({})},
                                     {"/files/in.dcd/bytes", 100}}) {
    Checkpoint checkpoint = read_checkpoint(path("in.checkpoint"));
    json notes = json::from_cbor(std::exchange(checkpoint.notes, ""));
    notes.at(json::json_pointer{place}) = value;
    json::to_cbor(notes, checkpoint.notes);
    check_with("in.checkpoint", format_checkpoint(checkpoint), "it was not written by lanewise run");
  }
}

BOOST_AUTO_TEST_CASE(refuses_outputs_that_have_changed) {
  succeed("run in.toml");
  check_with("in.csv", "step\n", "in.csv is missing, or shorter");
  check_with("in.trajectory.xyz", "1\n" + read("in.trajectory.xyz"), "in.trajectory.xyz has changed");
  std::filesystem::remove(path("in.trajectory.xyz"));
  check_nothing_lost("--resume", "in.trajectory.xyz is missing");
  write("precious.xyz", "earlier");
  check_change("[output]", "[output]\ntrajectory = \"precious.xyz\"", "precious.xyz already exists");
}

BOOST_AUTO_TEST_CASE(goes_on_with_other_intervals_and_files) {
  succeed("run in.toml --steps 60 --output-dir whole");
  succeed("run in.toml --steps 30");
  edit("log_every = 10", "log_every = 25\ntrajectory = \"more.xyz\"");
  check_contains(succeed("run in.toml --steps 60 --resume").err, "Resuming at step 30");
  BOOST_TEST(read_log().at("step") == (Steps{0, 10, 20, 30, 50, 60}), per_element());
  BOOST_TEST(frame_steps() == (Steps{0, 20, 30}), per_element());
  BOOST_TEST(frame_steps("more.xyz") == (Steps{40, 60}), per_element());
  BOOST_TEST(read("whole/in.trajectory.xyz").ends_with(read("more.xyz")));
}

BOOST_AUTO_TEST_CASE(a_stage_that_blew_up_can_be_mended) {
  use_stages("[[stages]]\nname = \"a\"\nsteps = 15\n[[stages]]\nname = \"b\"\nsteps = 100\ntime_step = 0.1\n");
  const Outcome outcome = shell(on_device("run in.toml"));
  BOOST_TEST(outcome.status == 1);
  check_contains(outcome.err, "in stage b");
  edit("0.1", "0.004");
  check_contains(succeed("run in.toml --resume").err, "Resuming at step 15");
  succeed("run in.toml --output-dir whole");
  BOOST_TEST(read("in.csv") == read("whole/in.csv"));
}

BOOST_AUTO_TEST_CASE(two_runs_never_share_a_file) {
  write("other.toml", read("in.toml") + "log = \"in.csv\"\n");
  edit("log_every = 10\ntrajectory_every = 20", "log_every = 1000\ncheckpoint_every = 100");
  std::string script = started("run in.toml --steps 1e9", "grep -qs ^1000, in.csv");
  for (const std::string second : {"in.toml", "in.toml --resume", "in.toml --overwrite", "other.toml --overwrite"}) {
    script += on_device("run " + second) + " 2>&1 | cut -d';' -f1;";
  }
  const Outcome outcome = shell(script + "kill $!; wait $!");
  BOOST_TEST(outcome.status == 143);
  const std::string taken = "lanewise: in.checkpoint is being written by another run\n";
  BOOST_TEST(outcome.out == taken + taken + taken + "lanewise: in.csv is being written by another run\n");
  BOOST_TEST(read_log().at("step").at(1) == 1000);
}

BOOST_AUTO_TEST_CASE(a_linked_checkpoint_stays_a_link) {
  write("elsewhere", "");
  std::filesystem::create_symlink("elsewhere", path("in.checkpoint"));
  succeed("run in.toml");
  BOOST_TEST(std::filesystem::is_symlink(path("in.checkpoint")));
  check_contains(succeed("run in.toml --resume --steps 30").err, "Resuming at step 25");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
