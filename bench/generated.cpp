// The generated sorts on each target: whole arrays, and tiles. All sort in place, and are timed by the host's clock.
#include <cmath>
#include <iostream>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "bench.hpp"
#include "generated_peers.hpp"
#include "rig.hpp"
#include "sort_check.hpp"

namespace lanewise::bench {
namespace {

using namespace generator;
using Numbers = std::vector<std::uint32_t>;
using Sort = std::function<void(Extent)>;

/// Random keys on a device, with their positions as values.
class Workload {
 public:
  Workload(Rig& rig, std::int64_t size, bool pairs, std::uint64_t seed) : rig_{rig}, keys_(size), pairs_{pairs} {
#pragma omp parallel for
    for (std::int64_t i = 0; i < size; ++i) keys_[i] = static_cast<std::uint32_t>(mix(mix(seed) + i));
    Numbers values(pairs ? size : 0);
    std::iota(values.begin(), values.end(), 0);
    for (const Rig::Array array : {Rig::keys, Rig::spare_keys}) rig.put(array, keys_);
    for (const Rig::Array array : {Rig::values, Rig::spare_values}) rig.put(array, values);
  }

  /// Each run starts from the unsorted keys.
  double microseconds(const Sort& sort, Extent extent) {
    return median_microseconds([&] {
      rig_.copy(Rig::spare_keys, Rig::keys);
      if (pairs_) rig_.copy(Rig::spare_values, Rig::values);
      return host_seconds([&] { sort(extent); });
    });
  }

  /// Checks what the last run left.
  void check(int stride, const std::string& what, bool stable = true) {
    std::vector<int> offsets(keys_.size() / stride + 1);
    for (std::size_t row = 0; row < offsets.size(); ++row) offsets[row] = static_cast<int>(row) * stride;
    const Numbers sorted = rig_.get<std::uint32_t>(Rig::keys, keys_.size());
    Numbers values = rig_.get<std::uint32_t>(Rig::values, pairs_ ? keys_.size() : 0);
    for (std::size_t end = 0, first = 0; !stable && first < values.size(); first = end) {
      while (end < values.size() && sorted[end] == sorted[first]) ++end;
      if (end > first + 1) std::sort(&values[first], values.data() + end);
    }
    require_right(is_sorted_copy(keys_, sorted, values, offsets), what);
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(keys_); }

 private:
  Rig& rig_;
  Numbers keys_;
  bool pairs_;
};

Options options_for(bool pairs) { return {.value = pairs ? ValueType::u32 : ValueType::none}; }

void time_arrays(Session& session, Rig& rig, [[maybe_unused]] Target target, const std::string& name, bool pairs) {
  for (const std::int64_t count :
       session.items_or({1 << 10, 3000, 1 << 12, 1 << 14, 1 << 16, 100'003, 1 << 18, 700'001, 1 << 20, 1 << 22})) {
    Workload work{rig, count, pairs, session.seed};
    Row row{name, count, work.microseconds([&](Extent extent) { rig.sort(extent); }, {count})};
    work.check(static_cast<int>(count), name);
#if LANEWISE_WITH_OPENCL
    if (target == Target::opencl && session.peers) {
      row.peer = "boost-compute";
      row.peer_time = work.microseconds(
          [&](Extent) { boost_compute_sort(rig.queue(), rig.buffer(Rig::keys), rig.buffer(Rig::values), count); },
          {count});
      work.check(static_cast<int>(count), row.peer, false);
    }
#endif
    session.report(row);
  }
}

/// The time for 2^26 further keys, in which the cost of a call cancels. Both extents hold whole blocks of any shape.
class TileTimer {
 public:
  static constexpr std::int64_t reported_keys = 1 << 26;

  TileTimer(Rig& rig, Processor processor, bool pairs, std::uint64_t seed)
      : fewer_{processor == Processor::gpu ? 3 << 20 : 3 << 13}, work_{rig, 22 * fewer_, pairs, seed} {}

  double microseconds(const Sort& sort, int tile, const std::string& what, bool stable = true) {
    const double few = work_.microseconds(sort, {tile, fewer_ / tile});
    const double all = work_.microseconds(sort, {tile, work_.size() / tile});
    work_.check(tile, what, stable);
    return (all - few) * reported_keys / static_cast<double>(work_.size() - fewer_);
  }

 private:
  std::int64_t fewer_;
  Workload work_;
};

class TileCases {
 public:
  TileCases(Session& session, Processor processor, bool pairs)
      : session_{session}, processor_{processor}, pairs_{pairs} {}

  /// Each tile gets a block of its own size, or shares one warp with others. GLSL, whose blocks want for warps, also
  /// enters with half the pairs in a lane.
  void time(Rig& rig, const Shape& usual, const std::string& name) {
    TileTimer timer{rig, processor_, pairs_, session_.seed};
    for (const int tile : pairs_ ? std::vector{256, 1024, 4096} : std::vector{256, 1024, 4096, 8192, 3072}) {
      if (!session_.wants(name, tile)) continue;
      Row row{name, tile, HUGE_VAL};
      for (int halvings = 0; halvings <= (usual.target == Target::glsl && pairs_ ? 1 : 0); ++halvings) {
        Options options = options_for(pairs_);
        options.keys_per_lane = usual.keys_per_lane >> halvings;
        options.warps = std::max(tile / (usual.lanes * (usual.keys_per_lane >> halvings)), 1);
        if (processor_ == Processor::cpu && options.warps > usual.warps) continue;  // more than its runtime may allow
        rig.build(options);
        const double time = timer.microseconds([&](Extent extent) { rig.sort(extent); }, tile, name);
        if (time >= row.ours) continue;
        row.ours = time;
        row.note = fmt::format("{:.0f} Gkeys/s with {} keys a lane", 1e-3 * TileTimer::reported_keys / time,
                               usual.keys_per_lane >> halvings);
      }
      if (row.note.empty()) continue;
      if (const auto native = native_times().find(tile); native != native_times().end()) {
        row.peer = "lanewise-native";
        row.peer_time = native->second;
      }
      session_.report(row);
    }
  }

 private:
  /// By tile, of the best shape.
  const std::map<int, double>& native_times() {
    if (!native_times_.empty() || !session_.peers || session_.stream.device().platform != Platform::cuda) {
      return native_times_;
    }
    const std::unique_ptr<Rig> rig = make_rig(Target::cuda, processor_);
    TileTimer timer{*rig, processor_, pairs_, session_.seed};
    for (const NativeTileSort& native : native_tile_sorts()) {
      if (native.pairs != pairs_) continue;
      const double time = timer.microseconds(
          [&](Extent extent) {
            native.run(rig->queue(), rig->buffer(Rig::keys), rig->buffer(Rig::values), extent.rows);
          },
          native.tile, "native " + native.shape, false);
      double& best = native_times_.try_emplace(native.tile, time).first->second;
      best = std::min(best, time);
    }
    return native_times_;
  }

  Session& session_;
  Processor processor_;
  bool pairs_;
  std::map<int, double> native_times_;
};

}  // namespace

std::vector<NativeTileSort>& native_tile_sorts() {
  static std::vector<NativeTileSort> sorts;
  return sorts;
}

void generated_suite(Session& session) {
  const Processor processor = session.stream.device().platform == Platform::cpu ? Processor::cpu : Processor::gpu;
  std::array tile_cases{TileCases{session, processor, false}, TileCases{session, processor, true}};
  bool any_target = false;
  for (const Target target : {Target::opencl, Target::glsl, Target::cuda}) {
    std::unique_ptr<Rig> rig;
    try {
      rig = make_rig(target, processor);
    } catch (const NoDevice& lack) {
      std::cerr << "Skipped " << word_for(target) << ": " << lack.what() << '\n';
      continue;
    }
    any_target = true;
    std::cerr << word_for(target) << " on " << rig->device_name() << '\n';
    for (const bool pairs : {false, true}) {
      const std::string arrays = fmt::format("{}-{}", word_for(target), pairs ? "pairs" : "keys");
      const std::string tiles = fmt::format("{}-{}", word_for(target), pairs ? "pair-tiles" : "tiles");
      if (!session.wants(arrays) && !session.wants(tiles)) continue;
      const Shape usual = rig->build(options_for(pairs));
      if (session.wants(arrays)) time_arrays(session, *rig, target, arrays, pairs);
      if (session.wants(tiles)) tile_cases.at(pairs ? 1 : 0).time(*rig, usual, tiles);
    }
  }
  if (!any_target) throw InvalidInput{"no target of the generator can run here"};
}

}  // namespace lanewise::bench
