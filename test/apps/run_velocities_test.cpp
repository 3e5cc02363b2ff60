/// @file
/// A file's velocities reach a run in the run's units, or the run stops.
#include <lanewise/Formats/structure.hpp>

#include "workspace.hpp"

namespace lanewise::test {
namespace {

/// Two atoms that move apart, with the numbers 2 and -2 in the named column.
std::string moving_dimer(const std::string& column, const std::string& keys = "") {
  return "2\nProperties=species:S:1:pos:R:3:masses:R:1:" + column + ":R:3 " + keys +
         "\nAr 2 0 0 1 2 0 0\nAr 0 0 0 1 -2 0 0\n";
}

/// A run in real units from start.xyz, without a temperature.
struct VelocityWorkspace : Workspace {
  VelocityWorkspace() {
    start_from(moving_dimer("velo"));
    edit("reduced", "real");
    edit("sigma = 1.0", "mass = 40\nsigma = 1.5\nepsilon = 0.25");
    edit("temperature = 1.5", "");
  }

  [[nodiscard]] Structure frame(int index) const { return read_structure(path("in.trajectory.xyz"), index); }

  [[nodiscard]] double first_velocity() const {
    succeed("run in.toml --steps 0 --overwrite");
    return frame(0).velocities.at(0).x;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_velocities, VelocityWorkspace, *boost::unit_test::tolerance(1e-6))

BOOST_AUTO_TEST_CASE(converts_known_units) {
  write("start.xyz", moving_dimer("momenta"));
  BOOST_TEST(first_velocity() == 2 * 0.09822695);
  write("start.gro",
        "title\n2\n    1AR      Ar    1   0.200   0.000   0.000  2.0000  0.0000  0.0000\n"
        "    1AR      Ar    2   0.000   0.000   0.000 -2.0000  0.0000  0.0000\n1 1 1\n");
  edit("start.xyz", "start.gro");
  BOOST_TEST(first_velocity() == 0.02);
  write("start.data",
        "units = metal\n2 atoms\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\nAtoms\n1 Ar 2 0 0\n2 Ar 0 0 0\n"
        "Velocities\n1 2 0 0\n2 -2 0 0\n");
  edit("start.gro", "start.data");
  BOOST_TEST(first_velocity() == 0.002);
}

BOOST_AUTO_TEST_CASE(an_unknown_unit_needs_its_key_or_a_temperature) {
  check_refused("run in.toml", "system.velocity_unit is missing");
  edit("[system]", "[system]\nvelocity_unit = \"reduced\"");
  check_refused("run in.toml", "must be one of angstrom/fs, angstrom/ps, nm/ps, m/s, ase in these units");
  edit("\"reduced\"", "\"Angstrom/ps\"");
  BOOST_TEST(first_velocity() == 0.002);
  edit("[system]", "[system]\ntemperature = 0");
  check_refused("run in.toml", "which system.temperature replaces");
  edit("velocity_unit = \"Angstrom/ps\"", "");
  BOOST_TEST(first_velocity() == 0.0);
}

BOOST_AUTO_TEST_CASE(the_key_is_refused_where_it_has_no_effect) {
  edit("[system]", "[system]\nvelocity_unit = \"nm/ps\"");
  write("start.xyz", moving_dimer("momenta"));
  check_refused("run in.toml", "the file settles the unit itself");
  write("start.xyz", dimer(2));
  check_refused("run in.toml", "the file has no velocities");
}

BOOST_AUTO_TEST_CASE(atoms_at_rest_need_no_unit) {
  write("start.xyz", "2\nProperties=species:S:1:pos:R:3:velo:R:3\nAr 2 0 0 0 0 0\nAr 0 0 0 0 0 0\n");
  BOOST_TEST(first_velocity() == 0.0);
}

BOOST_AUTO_TEST_CASE(reduced_and_physical_units_do_not_mix) {
  write("start.xyz", moving_dimer("velo", "velocity_unit=reduced"));
  check_refused("run in.toml", "system.temperature is needed to draw new velocities: those of the file are in reduced");
  edit("\"real\"", "\"reduced\"");
  write("start.xyz", moving_dimer("momenta"));
  check_refused("run in.toml", "those of the file are in physical units");
  write("start.xyz", moving_dimer("velo"));
  BOOST_TEST(first_velocity() == 2.0);
}

BOOST_AUTO_TEST_CASE(a_trajectory_in_real_units_restarts_exactly) {
  write("start.xyz", moving_dimer("momenta"));
  succeed("run in.toml");
  const Structure last = frame(-1);
  write("start.xyz", read("in.trajectory.xyz"));
  edit("[system]", "[system]\nframe = -1");
  succeed("run in.toml --overwrite");
  BOOST_TEST((frame(0).velocities == last.velocities));
  BOOST_TEST((frame(0).positions == last.positions));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
