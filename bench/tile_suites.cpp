// The suites that time one further round in registers: nine rounds less five, over 2^26 keys. Each library enters
// several shapes, and its best counts.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <lanewise/Accelerator/buffer.hpp>

#include "bench.hpp"
#include "tile_contenders.hpp"

namespace lanewise::bench {
namespace {

constexpr std::int64_t total_keys = 1 << 26;

void check_one_round(Session& session, const TileContender& contender, TileRun run) {
  const std::size_t count = contender.threads * contender.items;
  Buffer<std::uint64_t> report{session.stream, 3 * count};
  zero(session.stream, report);
  run.blocks = run.rounds = 1;
  run.keys_before = report.data();
  run.keys_after = report.data() + count;
  run.values_after = report.data() + 2 * count;
  contender.launch(run);
  const std::vector<std::uint64_t> found = download(session.stream, report);
  const std::size_t tile = contender.tile_threads * contender.items;
  std::vector<std::uint64_t> expected(count);
  for (std::size_t first = 0; first < count; first += tile) {
    for (std::size_t i = 0; i < tile; ++i) {
      const std::size_t striped = i % contender.items * contender.tile_threads + i / contender.items;
      expected[first + i] = found[first + (contender.work == TileWork::exchange ? striped : i)];
    }
    if (contender.work != TileWork::exchange) std::sort(&expected[first], &expected[first] + tile);
  }
  bool right = std::equal(expected.begin(), expected.end(), &found[count]);
  std::vector<bool> seen(count);
  for (std::size_t i = 0; i < count && contender.work == TileWork::u32_pairs; ++i) {
    const std::uint64_t source = found[2 * count + i];
    right = right && source / tile == i / tile && found[source] == expected[i] && !seen[source];
    if (right) seen[source] = true;
  }
  require_right(right, contender.library + " " + contender.shape);
}

double round_microseconds(Session& session, const TileContender& contender, bool skewed) {
  Buffer<std::uint64_t> sink{session.stream, 1};
  const int block_keys = contender.threads * contender.items;
  TileRun run{session.stream.native(),
              static_cast<int>(total_keys / block_keys),
              0,
              skewed,
              static_cast<std::uint32_t>(mix(session.seed)),
              sink.data()};
  check_one_round(session, contender, run);
  const auto time = [&](int rounds) {
    run.rounds = rounds;
    return device_microseconds(session.stream, [&] { contender.launch(run); });
  };
  return (time(9) - time(5)) / 4 * total_keys / (static_cast<double>(run.blocks) * block_keys);
}

struct TileCase {
  std::string name;
  TileWork work;
  bool skewed = false;
  std::string our_method = {};  ///< only these shapes of ours take part
};

void time_tiles(Session& session, const std::vector<TileCase>& cases, int smallest, int largest) {
  if (session.stream.device().platform != Platform::cuda) throw InvalidInput{"this suite needs an NVIDIA GPU"};
  for (const TileCase& timed : cases) {
    std::map<int, Row> rows;
    for (const TileContender& contender : tile_contenders()) {
      const bool ours = contender.library == "lanewise";
      if (contender.work != timed.work || contender.size < smallest || contender.size > largest ||
          !session.wants(timed.name, contender.size) ||
          (ours ? !contender.shape.starts_with(timed.our_method) : !session.peers)) {
        continue;
      }
      const double time = round_microseconds(session, contender, timed.skewed);
      Row& row = rows.try_emplace(contender.size, Row{timed.name, contender.size, HUGE_VAL}).first->second;
      row.note += fmt::format("{}{} {:.0f}, ", ours ? "our " : "", contender.shape, 1e-3 * total_keys / time);
      if (ours) {
        row.ours = std::min(row.ours, time);
      } else {
        row.peer = contender.library;
        row.peer_time = std::min(row.peer_time.value_or(time), time);
      }
    }
    for (auto& [size, row] : rows) {
      row.note += "in Gkeys/s";
      session.report(row);
    }
  }
}

std::vector<TileCase> sort_cases() {
  return {{"keys", TileWork::u32},
          {"pairs", TileWork::u32_pairs},
          {"u64", TileWork::u64},
          {"f32", TileWork::f32},
          {"skewed-pairs", TileWork::u32_pairs, true}};
}

}  // namespace

std::vector<TileContender>& tile_contenders() {
  static std::vector<TileContender> contenders;
  return contenders;
}

void exchange_suite(Session& session) { time_tiles(session, {{"blocked-to-striped", TileWork::exchange}}, 1, 32); }

void warp_sort_suite(Session& session) {
  std::vector<TileCase> cases = sort_cases();
  cases.push_back({"stable-pairs", TileWork::u32_pairs, false, "shared"});
  time_tiles(session, cases, 1, 1024);
}

void block_sort_suite(Session& session) { time_tiles(session, sort_cases(), 2048, 8192); }

}  // namespace lanewise::bench
