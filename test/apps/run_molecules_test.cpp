/// @file
/// Each key for an Amber system reaches the simulation, and its files hold what was simulated.
#include <algorithm>
#include <cstring>

#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/dcd.hpp>
#include <lanewise/Formats/structure.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

namespace tt = boost::test_tools;
using boost::unit_test::precondition;
using Steps = std::vector<double>;

constexpr int atoms = 3022;
constexpr int waters = 750;
/// Atoms of the example.
constexpr int methyl_hydrogen = 0;
constexpr int methyl_carbon = 1;
constexpr int alpha_carbon = 8;

template <class Number>
Number number_at(const std::string& bytes, std::size_t offset) {
  Number number{};
  std::memcpy(&number, &bytes.at(offset), sizeof number);
  return number;
}

struct PeptideWorkspace : Workspace {
  PeptideWorkspace() { use_peptide(); }

  Outcome run(const std::string& options = "") const { return succeed("run in.toml --overwrite " + options); }

  [[nodiscard]] double initial(const std::string& column) const {
    run("--steps 0 --precision double");
    return read_log().at(column).front();
  }

  [[nodiscard]] Coordinates restart(const std::string& name = "in.restart.rst7") const {
    return read_amber_restart(path(name)).coordinates;
  }

  /// How far an atom is from its start after a run.
  [[nodiscard]] double travel(int atom) const {
    run();
    return length(restart().positions[atom] - restart("peptide.rst7.gz").positions[atom]);
  }

  void check_selects(const std::string& keys, int count) const {
    const std::string original = read("in.toml");
    append("[restraints]\nstiffness = 1\n" + keys);
    check_contains(run("--steps 0").err, ", " + std::to_string(count) + " atoms restrained");
    write("in.toml", original);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_molecules, PeptideWorkspace)

BOOST_AUTO_TEST_CASE(writes_a_log_a_trajectory_and_a_restart) {
  run("--steps 7");
  BOOST_TEST(read("in.csv").starts_with(
      "step,time,temperature,potential_energy,kinetic_energy,total_energy,volume,density\n"));
  const Log log = read_log();
  BOOST_TEST(log.at("step") == (Steps{0, 4, 7}), tt::per_element());
  BOOST_TEST(log.at("temperature")[0] == 300.0, tt::tolerance(0.1));
  const double volume = restart("peptide.rst7.gz").cell.volume();
  BOOST_TEST(log.at("volume")[0] == volume, tt::tolerance(1e-12));
  BOOST_TEST(log.at("density")[0] == (144.17 + waters * 18.016) / 0.602214 / volume, tt::tolerance(1e-4));
  BOOST_TEST(read_amber_restart(path("in.restart.rst7")).time == 7.0, tt::tolerance(1e-6));
  const DcdLayout layout{.atoms = atoms, .periodic = true, .interval = 2, .time_step = 1};
  BOOST_TEST(read("in.dcd").size() == dcd_header_bytes + 4 * dcd_frame_bytes(layout));
  BOOST_TEST(read("in.dcd").starts_with(format_dcd_header(layout, 4)));
}

BOOST_AUTO_TEST_CASE(both_formats_and_the_restart_agree_whatever_the_intervals) {
  edit("[output]", "[barostat]\nevery = 2\n[output]");
  run();
  const std::string dcd = read("in.dcd");
  const std::string first_restart = read("in.restart.rst7");
  edit("log_every = 4\ntrajectory_every = 2", "log_every = 1\ntrajectory = \"in.xyz\"\ncheckpoint_every = 1");
  run();
  BOOST_TEST((read("in.restart.rst7") == first_restart));
  BOOST_TEST(frame_steps("in.xyz") == (Steps{0, 6}), tt::per_element());
  const Structure last = read_structure(path("in.xyz"), -1);
  BOOST_TEST(last.species[methyl_hydrogen] + last.species[alpha_carbon] == "HC");
  BOOST_TEST(length(last.positions.back() - restart().positions.back()) < 1e-6);
  BOOST_TEST(length(last.velocities[alpha_carbon] - restart().velocities[alpha_carbon]) < 1e-8);
  BOOST_TEST(number_at<float>(dcd, dcd.size() - 8) == last.positions.back().z, tt::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(starts_from_its_own_restart) {
  run();
  const Log first = read_log();
  edit("peptide.rst7.gz", "in.restart.rst7");
  check_refused("run in.toml --overwrite", "in.restart.rst7 is an input");
  edit("[output]", "[output]\nrestart = false");
  check_contains(run("--steps 0").err, "Velocities: from in.restart.rst7");
  for (const char* column : {"potential_energy", "kinetic_energy"}) {
    BOOST_TEST(read_log().at(column)[0] == first.at(column).back(), tt::tolerance(1e-3));
  }
}

BOOST_AUTO_TEST_CASE(constrains_water_and_bonds_to_hydrogen_by_default) {
  const auto stretch = [this](int constraints) {
    check_contains(run().err, "; " + std::to_string(constraints) + " constraints");
    const std::vector<Vec3d> positions = restart().positions;
    return std::abs(length(positions[methyl_hydrogen] - positions[methyl_carbon]) - 1.09);
  };
  BOOST_TEST(stretch(3 * waters + 12) < 1e-5);
  edit("[dynamics]", "constraints = \"Water\"\n[dynamics]");
  BOOST_TEST(stretch(3 * waters) > 1e-4);
  check_edit_refused("time_step = 1", "", "dynamics.time_step is missing");
}

BOOST_AUTO_TEST_CASE(heavier_hydrogens_are_slower) {
  edit("[dynamics]", "constraints = \"water\"\n[dynamics]");
  const double density = initial("density");
  const double speed = length(restart().velocities[methyl_hydrogen]);
  edit("[dynamics]", "hydrogen_mass = 4.032\n[dynamics]");
  BOOST_TEST(initial("density") == density, tt::tolerance(1e-12));
  BOOST_TEST(length(restart().velocities[methyl_hydrogen]) == speed / 2, tt::tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(applies_the_cutoff_the_tolerance_and_the_tail) {
  double energy = initial("potential_energy");
  for (const auto& [from, to] : {std::pair{"cutoff = 6", "cutoff = 7"}, {"5e-3", "1e-3"}}) {
    edit(from, to);
    const double before = std::exchange(energy, initial("potential_energy"));
    BOOST_TEST(energy != before);
  }
  edit("[dynamics]", "tail_correction = false\n[dynamics]");
  BOOST_TEST(initial("potential_energy") > energy + 10);
}

BOOST_AUTO_TEST_CASE(minimises_then_holds_the_energy_then_yields_to_pressure) {
  edit("cutoff = 6\newald_tolerance = 5e-3", "cutoff = 8");
  const double unrelaxed = initial("potential_energy");
  use_stages(R"([[stages]]
name = "relax"
minimize.iterations = 20
[[stages]]
name = "coast"
steps = 20
log_every = 20
langevin = false
draw_velocities = 100
[[stages]]
name = "press"
steps = 20
barostat = { pressure = 20000, every = 1 }
)");
  check_contains(run().err, "after 20 iterations");
  const Log log = read_log();
  BOOST_TEST(log.at("potential_energy")[0] < unrelaxed - 100);
  BOOST_TEST(log.at("temperature")[1] == 100.0, tt::tolerance(0.1));
  BOOST_TEST(std::abs(log.at("total_energy")[2] - log.at("total_energy")[1]) < 0.01 * log.at("kinetic_energy")[1]);
  BOOST_TEST(log.at("volume")[2] == log.at("volume")[0]);
  BOOST_TEST(log.at("volume").back() < 0.995 * log.at("volume")[0]);
  BOOST_TEST(restart().cell.volume() == log.at("volume").back(), tt::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(restraints_hold_their_atoms) {
  use_stages("[[stages]]\nname = \"relax\"\nminimize.iterations = 30\n");
  const double free = travel(alpha_carbon);
  append("restraints = { atoms = \"CA\", stiffness = 1000 }\n");
  BOOST_TEST(travel(alpha_carbon) < free / 4);
}

BOOST_AUTO_TEST_CASE(selects_atoms_by_name_and_residue) {
  check_selects("", 10);
  check_selects("atoms = \"4-9 1-6 5 5, ca CA\"", 9);
  check_selects("atoms = \"All\"", 22);
  check_selects("atoms = \"backbone\"\nresidues = 2", 4);
  check_selects("atoms = \"ca, CB 1-3\"", 5);
  check_selects("atoms = [\"all\"]\nresidues = [\"ACE\", \"4-5\", 9]", 6 + 3 * 3);
  check_selects("residues = \"WAT\"", waters);
}

BOOST_AUTO_TEST_CASE(runs_without_a_box, *precondition(has_reference_data)) {
  for (const auto& [name, ending] : {std::pair{"peptide.prmtop.gz", ".prmtop"}, {"peptide.rst7.gz", ".inpcrd"}}) {
    edit(name, std::filesystem::absolute(reference_dir() / "amber" / "ala2_gas").string() + ending);
  }
  check_contains(run().err, "all pairs interact");
  BOOST_TEST(!read_log().contains("volume"));
  BOOST_TEST(!restart().cell.fully_periodic());
  check_edit_refused("[output]", "[barostat]\n[output]", "barostat needs a box");
}

BOOST_AUTO_TEST_CASE(points_out_values_that_seem_to_be_per_picosecond) {
  BOOST_TEST(run("--steps 0").err.find("Note") == std::string::npos);
  edit("time_step = 1", "time_step = 0.002");
  edit("[langevin]", "[langevin]\nfriction = 1");
  const std::string notes = run("--steps 0").err;
  check_contains(notes, "it is in fs, not ps");
  check_contains(notes, "it is per fs");
}

BOOST_AUTO_TEST_CASE(refuses_bad_input) {
  check_edit_refused("seed = 1", "units = \"reduced\"", "units must be \"real\"");
  check_edit_refused("seed = 1", "[species.Ar]", "species applies only to Lennard-Jones atoms");
  check_edit_refused("topology", "file", "system.coordinates applies only to a system with a topology");
  check_edit_refused("coordinates", "file", "give system.coordinates");
  check_edit_refused("peptide.prmtop.gz", "missing.prmtop", "missing.prmtop");
  check_edit_refused("cutoff = 6", "cutoff = 0.9", "cutoff");
  check_edit_refused("5e-3", "0.5", "tolerance");
  check_edit_refused("cutoff = 6", "form = \"shifted\"", "potential.form applies only to Lennard-Jones atoms");
  check_edit_refused("cutoff = 6", "constraints = \"all\"", "one of none, water, hydrogen-bonds");
  check_edit_refused("cutoff = 6", "hydrogen_mass = 10", "potential.hydrogen_mass cannot be used");
  check_edit_refused("[langevin]\ntemperature = 300", "", "system.temperature is missing");
  check_edit_refused("[langevin]\ntemperature = 300", "[barostat]", "barostat needs a Langevin thermostat");
  check_edit_refused("[output]", "[output]\ntrajectory = \"in.xtc\"", "must end in .dcd");
  check_edit_refused("[output]", "[output]\nrestart = \"in.dcd\"", "the trajectory and the restart are both", "");
  for (const auto& [keys, words] :
       {std::pair<std::string, std::string>{"atoms = \"CA CX\"", "'CX', which matches nothing"},
        {"residues = \"0-2\"", "go from 1 to 753"},
        {"residues = \"3-1\"", "go from 1 to 753"},
        {"residues = 754", "from 1 to 753"},
        {"residues = \"WAT\"\natoms = \"CA\"", "selects no atom"}}) {
    check_edit_refused("[output]", "[restraints]\nstiffness = 1\n" + keys + "\n[output]", words);
  }
  use_stages("[[stages]]\nname = \"relax\"\nminimize = true\n");
  check_edit_refused("minimize = true", "minimize = true\nsteps = 5", "stages.steps applies only to dynamics");
  check_refused("run in.toml --steps 5", "ends with a minimisation");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
