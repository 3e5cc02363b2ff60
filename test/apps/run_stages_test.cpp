/// @file
/// Stages follow on from each other, and inherit what they do not set.
#include <lanewise/Formats/dcd.hpp>
#include <lanewise/Formats/structure.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

namespace tt = boost::test_tools;
using Steps = std::vector<double>;

struct StagesWorkspace : Workspace {
  StagesWorkspace() {
    use_stages("[[stages]]\nname = \"first\"\nsteps = 15\n[[stages]]\nname = \"second\"\nsteps = 25\n");
  }

  [[nodiscard]] Structure frame(const std::string& stage, int index) const {
    return read_structure(path("in.trajectory." + stage + ".xyz"), index);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_stages, StagesWorkspace)

BOOST_AUTO_TEST_CASE(count_steps_and_time_through_the_run) {
  append("time_step = 0.002\nlog_every = 20\n");
  succeed("run in.toml");
  BOOST_TEST(shell("cut -d, -f1,8 in.csv | xargs").out ==
             "step,stage 0,first 10,first 15,first 15,second 35,second 40,second\n");
  BOOST_TEST(read_log().at("time").back() == 15 * 0.005 + 25 * 0.002, tt::tolerance(1e-12));
  BOOST_TEST(frame_steps("in.trajectory.first.xyz") == (Steps{0, 15}), tt::per_element());
  BOOST_TEST(frame_steps("in.trajectory.second.xyz") == (Steps{15, 35, 40}), tt::per_element());
  // A stage wraps the positions into the cell and writes them unwrapped, which rounds.
  const Structure before = frame("first", -1), after = frame("second", 0);
  BOOST_TEST_REQUIRE(after.positions.size() == before.positions.size());
  for (std::size_t atom = 0; atom < before.positions.size(); ++atom)
    BOOST_TEST(length(after.positions[atom] - before.positions[atom]) < 1e-14);
  const Steps kinetic = read_log().at("kinetic_energy");
  BOOST_TEST(kinetic[3] == kinetic[2], tt::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_dcd_header_stops_counting_steps_that_are_too_short) {
  append("time_step = 1e-30\ntrajectory = \"second.dcd\"\n");
  succeed("run in.toml");
  constexpr std::size_t first_step_at = 12;
  BOOST_TEST(read("second.dcd").substr(first_step_at, 4) == "\xFF\xFF\xFF\x7F");
}

BOOST_AUTO_TEST_CASE(a_dcd_file_tells_the_time_in_its_own_steps) {
  append("time_step = 0.001\ntrajectory = \"second.dcd\"\n");
  succeed("run in.toml");
  BOOST_TEST(read("second.dcd")
                 .starts_with(format_dcd_header(
                     {.atoms = 108, .periodic = true, .first_step = 75, .interval = 20, .time_step = 0.001}, 2)));
}

BOOST_AUTO_TEST_CASE(the_step_count_is_that_of_the_whole_run) {
  succeed("run in.toml --steps 12");
  BOOST_TEST(read_log().at("step") == (Steps{0, 10, 12}), tt::per_element());
  BOOST_TEST(!std::filesystem::exists(path("in.trajectory.second.xyz")));
  succeed("run in.toml --steps 47 --overwrite");
  BOOST_TEST(read_log().at("step") == (Steps{0, 10, 15, 15, 25, 35, 45, 47}), tt::per_element());
}

BOOST_AUTO_TEST_CASE(each_has_a_seed_of_its_own) {
  append("draw_velocities = 1.5\n");
  succeed("run in.toml --precision double");
  BOOST_TEST(read_log().at("temperature")[3] == 1.5, tt::tolerance(1e-12));
  BOOST_TEST(length(frame("second", 0).velocities[0] - frame("first", 0).velocities[0]) > 1e-3);
}

BOOST_AUTO_TEST_CASE(amend_the_thermostat_or_turn_it_off) {
  edit("[output]", "[langevin]\ntemperature = 3\nfriction = 100\n[output]");
  append("langevin.temperature = 0.2\n[[stages]]\nname = \"third\"\nsteps = 20\nlangevin = false\n");
  succeed("run in.toml");
  const Log log = read_log();
  BOOST_TEST(log.at("temperature").at(2) > 2);
  BOOST_TEST(log.at("temperature").at(6) < 0.6);
  BOOST_TEST(log.at("total_energy").back() == log.at("total_energy").at(7), tt::tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(a_shared_table_may_be_false) {
  append("langevin = { temperature = 1, friction = 1 }\n");
  const std::string table = succeed("run in.toml").out;
  edit("seed = 1", "langevin = false\nbarostat = false\nrestraints = false");
  BOOST_TEST(succeed("run in.toml --overwrite").out == table);
}

BOOST_AUTO_TEST_CASE(bad_stages_are_refused_before_the_first_runs) {
  for (const char* name : {"\"=1+1\"", "\"a,b\"", "\"../up\"", "\"1e5\""}) {
    check_edit_refused("\"second\"", name, "stages.name must be up to 64 ASCII letters");
  }
  check_edit_refused("\"second\"", "\"First\"", "repeats that of stage first");
  check_edit_refused("name = \"second\"", "", "stages.name is missing");
  check_edit_refused("steps = 25", "", "stages.steps is missing");
  check_edit_refused("steps = 25", "steps = 1e15", "stages.steps must be a whole number");
  check_edit_refused("[dynamics]", "[dynamics]\nsteps = 5", "give each stage its own");
  check_edit_refused("steps = 25", "steps = 25\ncutoff = 2", "it belongs in [potential]");
  check_edit_refused("steps = 25", "steps = 25\nlangevin.temperature = 1", "stages.langevin.friction is missing");
  check_edit_refused("steps = 15", "steps = 15\ndraw_velocities = 1", "system.temperature has no use");
  for (const char* key : {"minimize = true", "barostat = true", "restraints.stiffness = 1"}) {
    check_edit_refused("steps = 25", key, "applies only to a system with a topology");
  }
  edit("steps = 15", "steps = 15\ntrajectory = \"same.xyz\"");
  check_edit_refused("steps = 25", "steps = 25\ntrajectory = \"same.xyz\"", "are both same.xyz", "");
  for (int stage = 0; stage < 255; ++stage) append("[[stages]]\n");
  check_refused("run in.toml", "stages must number 1 to 256");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
