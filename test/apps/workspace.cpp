#include "workspace.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include <sys/wait.h>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

constexpr auto lattice_keys = "lattice = \"fcc\"\ncells = 3\nnumber_density = 0.8\n";

const std::string small_input = std::string{"units = \"reduced\"\nseed = 1\n[species.Ar]\nsigma = 1.0\n[system]\n"} +
                                lattice_keys + R"(temperature = 1.5
[potential]
cutoff = 2.5
[dynamics]
time_step = 0.005
steps = 25
[output]
log_every = 10
trajectory_every = 20
)";

constexpr auto peptide_input = R"(seed = 1
[system]
topology = "peptide.prmtop.gz"
coordinates = "peptide.rst7.gz"
[potential]
cutoff = 6
ewald_tolerance = 5e-3
[dynamics]
time_step = 1
steps = 6
[langevin]
temperature = 300
[output]
log_every = 4
trajectory_every = 2
)";

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream stream{text};
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> whole_lines(const std::string& text) {
  BOOST_TEST_REQUIRE(text.ends_with('\n'));
  return split(text, '\n');
}

}  // namespace

Workspace::Workspace() {
  std::string name = (fs::temp_directory_path() / "lanewise-test-XXXXXX").string();
  BOOST_REQUIRE(::mkdtemp(name.data()) != nullptr);
  folder_ = fs::path{name} / "work";  // the captured streams go beside it
  fs::create_directory(folder_);
  write("in.toml", small_input);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_.parent_path(), ignored);
}

Outcome Workspace::shell(const std::string& command) const {
  const std::string script = "PATH='" + program_dir().string() + "':$PATH; cd '" + folder_.string() + "' && (" +
                             command + ") >../out 2>../err";
  const int status = std::system(script.c_str());
  BOOST_REQUIRE(WIFEXITED(status));
  return {.status = WEXITSTATUS(status), .out = read("../out"), .err = read("../err")};
}

std::string Workspace::on_device(const std::string& arguments) {
  if (arguments.starts_with("generate")) return "lanewise " + arguments;  // it uses no device
  return "lanewise " + arguments + " --platform " + std::string{name_of(device().platform)};
}

std::string Workspace::started(const std::string& arguments, const std::string& condition) {
  return on_device(arguments) + " >/dev/null & for i in $(seq 600); do sleep 0.1; " + condition + " && break; done; ";
}

Outcome Workspace::succeed(const std::string& arguments) const {
  Outcome outcome = shell(on_device(arguments));
  BOOST_TEST_REQUIRE(outcome.status == 0, "lanewise " << arguments << ": " << outcome.err);
  return outcome;
}

void Workspace::check_refused(const std::string& arguments, const std::string& words) const {
  const auto count_files = [this] { return std::distance(fs::directory_iterator{folder_}, {}); };
  const auto files_before = count_files();
  const Outcome outcome = shell(on_device(arguments));
  BOOST_TEST_CONTEXT("lanewise " << arguments << ", expecting: " << words) {
    BOOST_TEST((outcome.status == 1 || outcome.status == 2), "exit status " << outcome.status);
    check_contains(outcome.err, words);
    BOOST_TEST(outcome.out == "");
    BOOST_TEST(count_files() == files_before);
  }
}

void Workspace::edit(const std::string& from, const std::string& to) const {
  std::string text = read("in.toml");
  BOOST_TEST_REQUIRE(text.find(from) != std::string::npos, "in.toml lacks " << from);
  write("in.toml", text.replace(text.find(from), from.size(), to));
}

void Workspace::with_edit(const std::string& from, const std::string& to, const std::function<void()>& check) const {
  const std::string original = read("in.toml");
  edit(from, to);
  check();
  write("in.toml", original);
}

void Workspace::check_edit_refused(const std::string& from, const std::string& to, const std::string& words,
                                   const std::string& options) const {
  with_edit(from, to, [&] { check_refused("run in.toml " + options, words); });
}

void Workspace::use_peptide() const {
  for (const char* name : {"peptide.prmtop.gz", "peptide.rst7.gz"}) {
    fs::copy_file(source_dir() / "examples" / name, path(name));
  }
  write("in.toml", peptide_input);
}

void Workspace::use_stages(const std::string& tables) const {
  edit("\nsteps = ", "\n# ");
  append(tables);
}

void Workspace::start_from(const std::string& contents) const {
  write("start.xyz", contents);
  edit(lattice_keys, "file = \"start.xyz\"\n");
}

void Workspace::write(const std::string& name, const std::string& text) const { std::ofstream{path(name)} << text; }

std::string Workspace::read(const std::string& name) const {
  const std::ifstream file{path(name)};
  BOOST_TEST_REQUIRE(file.is_open(), "cannot open " << name);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::map<std::string, std::string> Workspace::files_in(const std::string& folder) const {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator{path(folder)}) {
    if (entry.is_regular_file()) files[entry.path().filename()] = read(entry.path());
  }
  return files;
}

Log Workspace::read_log(const std::string& name) const {
  const std::vector<std::string> lines = whole_lines(read(name));
  const std::vector<std::string> columns = split(lines.front(), ',');
  Log log;
  for (std::size_t row = 1; row < lines.size(); ++row) {
    const std::vector<std::string> fields = split(lines[row], ',');
    BOOST_TEST_REQUIRE(fields.size() == columns.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (columns[i] == "stage") continue;
      BOOST_TEST(std::isfinite(log[columns[i]].emplace_back(std::stod(fields[i]))));
    }
  }
  return log;
}

std::vector<double> Workspace::frame_steps(const std::string& name) const {
  const std::vector<std::string> lines = whole_lines(read(name));
  const std::size_t frame_lines = std::stoul(lines.front()) + 2;
  BOOST_TEST_REQUIRE(lines.size() % frame_lines == 0);
  const std::string key = "step=";
  std::vector<double> steps;
  for (std::size_t comment = 1; comment < lines.size(); comment += frame_lines) {
    steps.push_back(std::stod(lines[comment].substr(lines[comment].find(key) + key.size())));
  }
  return steps;
}

fs::path program_dir() { return fs::read_symlink("/proc/self/exe").parent_path(); }

void check_contains(const std::string& text, const std::string& words) {
  BOOST_TEST(text.find(words) != std::string::npos, '"' << text << "\" should say \"" << words << '"');
}

std::string dimer(double distance, const std::string& second_species) {
  return "2\n\nAr 0 0 0\n" + second_species + " " + std::to_string(distance) + " 0 0\n";
}

double pair_energy(double distance, double sigma, double epsilon) {
  return 4 * epsilon * (std::pow(sigma / distance, 12) - std::pow(sigma / distance, 6));
}

}  // namespace lanewise::test
