/// @file
/// Bad input gets a message that names the cause, and leaves nothing behind.
#include "workspace.hpp"

namespace lanewise::test {

BOOST_FIXTURE_TEST_SUITE(run_input, Workspace)

BOOST_AUTO_TEST_CASE(command_line) {
  check_refused("run missing.toml", "does not exist: missing.toml");
  check_refused("run .", "directory");
  for (const std::string steps : {"-1", "1.5", "1e30", "nan"}) {
    check_refused("run in.toml --steps " + steps, "--steps: must be a whole number");
  }
}

BOOST_AUTO_TEST_CASE(unknown_keys) {
  check_edit_refused("cutoff", "cutof", "in.toml, line 11: unknown key 'cutof' in [potential]; did you mean 'cutoff'?");
  check_edit_refused("time_step", "TimeStep", "did you mean 'time_step'?");
  check_edit_refused("sigma", "simga", "line 4: unknown key 'simga' in [species.Ar]; did you mean 'sigma'?");
  check_edit_refused("[output]", "[outputs]",
                     "line 15: unknown key 'outputs' at the top of the file; did you mean 'output'?");
  check_edit_refused("log_every", "seed", "unknown key 'seed' in [output]; it belongs at the top of the file");
  check_edit_refused("time_step", "dt", "the keys here are time_step, steps, skin");
}

BOOST_AUTO_TEST_CASE(missing_keys) {
  check_edit_refused("units = \"reduced\"", "", "in.toml: units is missing");
  check_edit_refused("cutoff = 2.5", "", "line 10: potential.cutoff is missing");
  check_edit_refused("steps = 25", "", "dynamics.steps is missing");
  check_edit_refused("reduced", "real", "species.Ar.mass is missing");
  check_edit_refused("[species.Ar]\nsigma = 1.0", "", "species is missing");
  check_edit_refused("[species.Ar]\nsigma = 1.0", "[species]", "needs at least one [species.NAME]");
  check_edit_refused("[system]", "[species.Kr]\n[system]", "species.Ar.fraction is missing");
  check_edit_refused("temperature = 1.5", "", "system.temperature is missing, and the atoms have no velocities");
  check_edit_refused("[output]", "[langevin]\ntemperature = 1\n[output]", "langevin.friction is missing");
}

BOOST_AUTO_TEST_CASE(wrong_types) {
  check_edit_refused("\"fcc\"", "fcc", "line 6: cannot be read as TOML");
  check_edit_refused("2.5", "\"2.5\"", "line 11: potential.cutoff must be a positive number, not the string '2.5'");
  check_edit_refused("2.5", "true", "potential.cutoff must be a positive number, not true");
  check_edit_refused("steps = 25", "steps = 2.5", "dynamics.steps must be a whole number");
  check_edit_refused("steps = 25", "steps = true", "dynamics.steps must be a whole number");
  check_edit_refused("\"fcc\"", "3", "system.lattice must be text in quotes, not 3");
  check_edit_refused("[dynamics]", "tail_correction = 1\n[dynamics]", "must be true or false");
  check_edit_refused("seed = 1", "langevin = true", "langevin must be a table, not true");
  check_edit_refused("[species.Ar]", "[species]", "species must be written as [species.NAME] tables");
  check_edit_refused("[dynamics]", "[potential.pairs]\n[dynamics]", "must be written as [[potential.pairs]]");
}

BOOST_AUTO_TEST_CASE(values_out_of_range) {
  check_edit_refused("fcc", "hcp", "line 6: system.lattice must be one of sc, bcc, fcc, not 'hcp'");
  check_edit_refused("0.005", "0", "dynamics.time_step must be a positive number, not 0");
  check_edit_refused("0.005", "nan", "dynamics.time_step must be a positive number");
  check_edit_refused("1.5", "inf", "system.temperature must be zero or a positive number");
  check_edit_refused("steps = 25", "steps = 25\nskin = -1", "dynamics.skin must be zero or a positive number");
  check_edit_refused("log_every = 10", "log_every = 0", "output.log_every must be a whole number from 1");
  check_edit_refused("cells = 3", "cells = [3, 3]", "must be one count or three");
  check_edit_refused("cells = 3", "cells = 100_000_000", "atoms");
  check_edit_refused("sigma = 1.0", "fraction = 0", "needs a fraction above zero");
  check_edit_refused("species.Ar", "species.\"A r\"", "without spaces");
}

BOOST_AUTO_TEST_CASE(contradictions) {
  check_edit_refused("[system]", "[system]\nfile = \"a.xyz\"", "exactly one of lattice and file");
  check_edit_refused("[system]", "[system]\nmass_density = 1", "exactly one of number_density and mass_density");
  check_edit_refused("[system]", "[system]\nframe = 1", "system.frame applies only to a start from a file");
  check_edit_refused("[dynamics]", "tail_correction = true\n[dynamics]", "needs form = \"truncated\"");
}

BOOST_AUTO_TEST_CASE(pairs) {
  const std::string pair = "[[potential.pairs]]\nspecies = [\"Ar\", \"Ar\"]\nsigma = 1\nepsilon = 1\n";
  edit("[dynamics]", pair + "[dynamics]");
  check_edit_refused("\"Ar\"]", "\"Xe\"]", "names the species 'Xe', but there is no [species.Xe]");
  check_edit_refused(", \"Ar\"]", "]", "must name two species");
  check_edit_refused(pair, pair + pair, "line 17: potential.pairs.species repeats an earlier pair");
}

BOOST_AUTO_TEST_CASE(structures) {
  start_from(dimer(1.5));
  write("krypton.xyz", dimer(1.5, "Kr"));
  write("overlap.xyz", dimer(0));
  write("none.xyz", "0\n\n");
  check_edit_refused("start.xyz", "missing.xyz", "missing.xyz");
  check_edit_refused("start.xyz", "krypton.xyz", "system.file names the species 'Kr', but there is no [species.Kr]");
  check_edit_refused("start.xyz", "overlap.xyz", "atom");
  check_edit_refused("start.xyz", "none.xyz", "holds no atoms");
  check_edit_refused("[system]", "[system]\nframe = 1", "frame");
  check_edit_refused("[system]", "[system]\ncells = 2", "system.cells applies only to a start from a lattice");
  check_edit_refused("sigma = 1.0", "fraction = 1", "species.Ar.fraction applies only to a start from a lattice");
  check_edit_refused("[dynamics]", "form = \"truncated\"\ntail_correction = true\n[dynamics]", "periodic on all axes");
}

BOOST_AUTO_TEST_CASE(slips_of_the_keyboard) {
  check_edit_refused("2.5", "2.5\xC3\x85", "line 11: cannot be read as TOML");
  for (const std::string name : {R"("out\new.csv")", R"("a\u0000b.csv")"})
    check_edit_refused("[output]", "[output]\nlog = " + name, "output.log has a control character");
  start_from(dimer(1.5));
  check_edit_refused("start.xyz", R"(data\fcc.xyz)", "write / between folders");
}

BOOST_AUTO_TEST_CASE(inputs_may_come_through_pipes) {
  const std::string table = succeed("run in.toml").out;
  BOOST_TEST(shell("cat in.toml | " + on_device("run /dev/stdin")).out == table);
  use_peptide();
  const std::string options = " --topology peptide.prmtop.gz --cutoff 6";
  const std::string energies = succeed("energy peptide.rst7.gz" + options).out;
  BOOST_TEST(shell("cat peptide.rst7.gz | " + on_device("energy /dev/stdin" + options)).out == energies);
  write("two.xyz", dimer(1.5));
  std::filesystem::create_symlink("/dev/stdin", path("pipe.xyz"));
  check_contains(shell("cat two.xyz | " + on_device("neighbors pipe.xyz --cutoff 2 --frame -1")).err,
                 "cannot go back in a pipe");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
