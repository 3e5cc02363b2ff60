#include <fstream>
#include <iostream>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <lanewise/Accelerator/error.hpp>

#include "bench.hpp"

namespace lanewise::bench {
namespace {

using Suite = void (*)(Session&);

std::string field(const std::optional<double>& value) { return value ? fmt::format("{:.6g}", *value) : ""; }

void print_progress(const std::string& suite, const Row& row) {
  std::string line = fmt::format("{} {} {}: {:.1f} us", suite, row.case_name, row.items, row.ours);
  if (row.peer_time) line += fmt::format(", {:.2f}x {}", *row.peer_time / row.ours, row.peer);
  if (row.copy) line += fmt::format(", {:.2f} copies", row.ours / *row.copy);
  std::cerr << line << (row.note.empty() ? "" : "; " + row.note) << '\n';
}

int run(int argc, char** argv) {
  const std::map<std::string, Suite> suites{{"exchange", exchange_suite},
                                            {"warp-sort", warp_sort_suite},
                                            {"block-sort", block_sort_suite},
                                            {"segmented-sort", segmented_sort_suite},
                                            {"device-sort", device_sort_suite},
                                            {"generated", generated_suite},
                                            {"neighbors", neighbors_suite},
                                            {"lj", lj_suite},
                                            {"pme", pme_suite},
                                            {"minimize", minimize_suite},
                                            {"pme-physics", pme_physics_suite}};
  const std::map<std::string, Platform> platforms{
      {"cpu", Platform::cpu}, {"cuda", Platform::cuda}, {"hip", Platform::hip}};
  CLI::App app{"Times Lanewise beside its peers, checks each result, and writes CSV."};
  std::vector<std::string> chosen;
  std::vector<std::int64_t> items;
  std::vector<std::string> cases;
  std::uint64_t seed = 1;
  std::string csv;
  std::string platform;
  bool alone = false;
  app.add_option("SUITE", chosen, "The suites to run")->required()->check(CLI::IsMember(suites));
  app.add_option("--items", items, "Sizes in place of each suite's own")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::PositiveNumber);
  app.add_option("--cases", cases, "Only the cases with these names")->delimiter(',')->allow_extra_args(false);
  app.add_option("--seed", seed, "Of the random inputs");
  app.add_option("--csv", csv, "The file for the rows, in place of standard output");
  app.add_option("--platform", platform, "By default the first GPU, or else the CPU")->check(CLI::IsMember(platforms));
  app.add_flag("--no-peers", alone, "Time Lanewise alone");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  const Device device = platform.empty() ? best_device() : find_device(platforms.at(platform));
  std::cerr << "On " << device.name << '\n';
  std::ofstream file;
  if (!csv.empty()) file.open(csv);
  std::ostream& out = csv.empty() ? std::cout : file;
  const auto write = [&](const std::string& line) {
    if (!(out << line << '\n' << std::flush)) throw Error{"cannot write " + (csv.empty() ? "the rows" : csv)};
  };
  write("suite,case,items,ours_us,peer,peer_us,copy_us");
  for (const std::string& suite : chosen) {
    Session session{Stream{device}, items, cases, seed, !alone, [&](const Row& row) {
                      write(fmt::format("{},{},{},{},{},{},{}", suite, row.case_name, row.items, field(row.ours),
                                        row.peer, field(row.peer_time), field(row.copy)));
                      print_progress(suite, row);
                    }};
    suites.at(suite)(session);
  }
  return 0;
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) {
  try {
    return lanewise::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "lanewise-bench: " << error.what() << '\n';
    return 1;
  }
}
