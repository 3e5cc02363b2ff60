/// @file
/// Each key of the input file reaches the simulation.
#include <algorithm>
#include <cmath>

#include <lanewise/Formats/structure.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

namespace tt = boost::test_tools;
using boost::unit_test::tolerance;

struct RunWorkspace : Workspace {
  /// A column of the log at step 0, in double precision.
  [[nodiscard]] double initial(const std::string& column) const {
    succeed("run in.toml --steps 0 --precision double --overwrite");
    return read_log().at(column).front();
  }

  [[nodiscard]] Structure frame(int index) const { return read_structure(path("in.trajectory.xyz"), index); }

  [[nodiscard]] std::string results() const {
    const std::string table = succeed("run in.toml --overwrite").out;
    return table + read("in.csv") + read("in.trajectory.xyz");
  }

  void add_thermostat() const { edit("[output]", "[langevin]\ntemperature = 3\nfriction = 20\n[output]"); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run, RunWorkspace)

BOOST_AUTO_TEST_CASE(runs_the_examples) {
  int examples = 0;
  for (const auto& entry : std::filesystem::directory_iterator{source_dir() / "examples"}) {
    if (entry.path().extension() != ".toml") continue;
    succeed("run '" + entry.path().string() + "' --steps 20");
    BOOST_TEST(read_log(entry.path().stem().string() + ".csv").at("step").back() == 20);
    ++examples;
  }
  BOOST_TEST(examples >= 3);
}

BOOST_AUTO_TEST_CASE(one_seed_gives_identical_files) {
  add_thermostat();
  const std::string first = results();
  BOOST_TEST((results() == first));
  edit("seed = 1", "seed = 2");
  BOOST_TEST((results() != first));
}

BOOST_AUTO_TEST_CASE(output_intervals_leave_the_trajectory_alone) {
  add_thermostat();
  succeed("run in.toml --steps 60");
  const Structure last = frame(-1);
  edit("log_every = 10\ntrajectory_every = 20", "log_every = 7");
  succeed("run in.toml --steps 60 --overwrite");
  BOOST_TEST((frame(-1).positions == last.positions));
  BOOST_TEST((frame(-1).velocities == last.velocities));
}

BOOST_AUTO_TEST_CASE(reads_input_as_people_type_it) {
  const std::string expected = results();
  edit("\"reduced\"", "'Reduced'");
  edit("\"fcc\"", "\"FCC\"");
  edit("sigma = 1.0", "sigma = 1");
  edit("steps = 25", "steps = 2.5e1");
  edit("cells = 3", "cells = [3, 3.0, 3]");
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : read("in.toml")) from_windows += letter == '\n' ? "\r\n" : std::string{letter};
  write("in.toml", from_windows);
  BOOST_TEST((results() == expected));
}

BOOST_AUTO_TEST_CASE(holds_the_energy_or_the_temperature) {
  succeed("run in.toml --steps 2e2");
  const std::vector<double> energy = read_log().at("total_energy");
  BOOST_TEST(energy.back() == energy.front(), tt::tolerance(2e-3));
  add_thermostat();
  succeed("run in.toml --steps 200 --overwrite");
  BOOST_TEST(read_log().at("temperature").back() == 3.0, tt::tolerance(0.35));
}

BOOST_AUTO_TEST_CASE(builds_lattices_of_several_species) {
  edit("sigma = 1.0", "fraction = 3\n[species.Kr]\nfraction = 1\nmass = 5");
  edit("\"fcc\"\ncells = 3\nnumber_density = 0.8", "\"bcc\"\ncells = [4, 5, 6]\nmass_density = 1.6");
  BOOST_TEST(initial("temperature") == 1.5, tt::tolerance(1e-12));
  const Structure start = frame(0);
  BOOST_TEST(std::ranges::count(start.species, "Ar") == 180);
  BOOST_TEST(std::ranges::count(start.species, "Kr") == 60);
  BOOST_TEST(start.cell.volume() == (180 + 60 * 5) / 1.6, tt::tolerance(1e-12));
  BOOST_TEST(start.cell.vectors[2].z / start.cell.vectors[0].x == 1.5, tt::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(applies_mixing_rules_pairs_and_forms, *tolerance(1e-12)) {
  start_from(dimer(1.75, "Kr"));
  edit("[system]", "[species.Kr]\nsigma = 1.44\nepsilon = 4\n[system]");
  BOOST_TEST(initial("potential_energy") == pair_energy(1.75, 1.22, 2) - pair_energy(2.5, 1.22, 2));
  edit("cutoff = 2.5", "cutoff = 2.5\nform = \"truncated\"\nmixing = \"geometric\"");
  BOOST_TEST(initial("potential_energy") == pair_energy(1.75, 1.2, 2));
  edit("[dynamics]", "[[potential.pairs]]\nspecies = [\"Kr\", \"Ar\"]\nsigma = 1\nepsilon = 3\n[dynamics]");
  BOOST_TEST(initial("potential_energy") == pair_energy(1.75, 1, 3));
  edit("truncated", "force_shifted");
  const double slope = -72 * (2 * std::pow(2.5, -13) - std::pow(2.5, -7));
  BOOST_TEST(initial("potential_energy") == pair_energy(1.75, 1, 3) - pair_energy(2.5, 1, 3) + 0.75 * slope);
  BOOST_TEST(!read_log().contains("pressure"));
}

BOOST_AUTO_TEST_CASE(adds_tail_corrections_in_real_units, *tolerance(1e-6)) {
  edit("reduced", "real");
  edit("sigma = 1.0", "mass = 40\nsigma = 3.4\nepsilon = 0.25");
  edit("number_density = 0.8", "mass_density = 1.4");
  edit("cutoff = 2.5", "cutoff = 8.5\nform = \"truncated\"\ntail_correction = false");
  const double energy = initial("total_energy");
  const double pressure = initial("pressure");
  const double density = 1.4 / 40 * 0.602214076;
  BOOST_TEST(frame(0).cell.volume() == 108 / density);
  BOOST_TEST(initial("kinetic_energy") == 0.5 * (3 * 108 - 3) * 1.9872043e-3 * 1.5);

  edit("tail_correction = false", "tail_correction = true");
  const double scale = 8.0 / 3 * std::acos(-1.0) * density * 0.25 * std::pow(3.4, 3);
  const double bar_per_energy_density = 69476.95;
  BOOST_TEST(initial("total_energy") - energy == 108 * scale * (std::pow(2.5, -9) / 3 - std::pow(2.5, -3)));
  BOOST_TEST(initial("pressure") - pressure ==
             2 * density * scale * (2 * std::pow(2.5, -9) / 3 - std::pow(2.5, -3)) * bar_per_energy_density);
}

BOOST_AUTO_TEST_CASE(starts_from_its_own_trajectory, *tolerance(1e-10)) {
  succeed("run in.toml --precision double");
  const Log first = read_log();
  start_from(read("in.trajectory.xyz"));
  edit("[system]", "[system]\nframe = -1");
  BOOST_TEST(initial("temperature") == 1.5);
  edit("temperature = 1.5", "");
  check_contains(succeed("run in.toml --overwrite").err, "Velocities: from start.xyz");
  BOOST_TEST(initial("kinetic_energy") == first.at("kinetic_energy").back());
  BOOST_TEST(initial("potential_energy") == first.at("potential_energy").back());
}

BOOST_AUTO_TEST_CASE(draws_velocities_at_the_thermostats_temperature) {
  edit("temperature = 1.5", "");
  add_thermostat();
  BOOST_TEST(initial("kinetic_energy") == 0.5 * (3 * 108 - 3) * 3, tt::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(finds_the_structure_beside_the_input) {
  start_from(dimer(1.5));
  BOOST_TEST(shell("mkdir other && cd other && " + on_device("run ../in.toml")).status == 0);
  BOOST_TEST(read_log("other/in.csv").at("step").back() == 25);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
