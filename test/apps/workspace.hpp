/// @file
/// Runs the real program as a user would: from a shell, in a folder of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace lanewise::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// The columns of a CSV log by name.
using Log = std::map<std::string, std::vector<double>>;

/// A fixture with a temporary folder, which holds in.toml: 108 atoms in reduced units, for 25 steps.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Runs a shell command in the folder. `lanewise` is the program beside this test.
  [[nodiscard]] Outcome shell(const std::string& command) const;

  /// The command line of a subcommand on the device under test.
  static std::string on_device(const std::string& arguments);

  /// A script that starts the program in the background, and waits until the shell command `condition` succeeds.
  [[nodiscard]] static std::string started(const std::string& arguments, const std::string& condition);

  /// Runs a subcommand that must succeed.
  Outcome succeed(const std::string& arguments) const;

  /// Runs a subcommand that must fail with a message holding `words`, print no result and create no file.
  void check_refused(const std::string& arguments, const std::string& words) const;

  /// Replaces text that in.toml must hold.
  void edit(const std::string& from, const std::string& to) const;

  /// Calls `check` with that edit made, and then puts in.toml back.
  void with_edit(const std::string& from, const std::string& to, const std::function<void()>& check) const;

  /// Checks that a run is refused after one edit of in.toml, and takes the edit back.
  void check_edit_refused(const std::string& from, const std::string& to, const std::string& words,
                          const std::string& options = "--output-dir results") const;

  void append(const std::string& text) const { write("in.toml", read("in.toml") + text); }

  /// Makes in.toml a cheap run of the example's peptide in water, with a thermostat, for 6 steps.
  void use_peptide() const;

  /// Puts these tables in place of in.toml's step count.
  void use_stages(const std::string& tables) const;

  /// Makes in.toml start from start.xyz, which gets `contents`.
  void start_from(const std::string& contents) const;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  /// The name and contents of each file in a folder.
  [[nodiscard]] std::map<std::string, std::string> files_in(const std::string& folder) const;

  /// Leaves out the stage's name. Checks that every row is whole and finite.
  [[nodiscard]] Log read_log(const std::string& name = "in.csv") const;

  /// The step of each frame. Checks that every frame is whole.
  [[nodiscard]] std::vector<double> frame_steps(const std::string& name = "in.trajectory.xyz") const;

 private:
  std::filesystem::path folder_;
};

/// The folder of this test and of the program.
std::filesystem::path program_dir();

void check_contains(const std::string& text, const std::string& words);

/// An extended XYZ file of two atoms `distance` apart, without a cell.
std::string dimer(double distance, const std::string& second_species = "Ar");

/// The plain Lennard-Jones energy of a pair.
double pair_energy(double distance, double sigma, double epsilon);

}  // namespace lanewise::test
