// Full lists with three 32-bit shifts for each pair, binning included, by the host's clock. A GPU replays a graph into
// a padded matrix and synchronises; the CPU makes a plain call for a pair list. Two inputs take turns, so that the
// padding has to be kept up.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

#include "bench.hpp"
#include "neighbor_scenes.hpp"
#include "vesin_peer.hpp"

namespace lanewise::bench {
namespace {

struct Case {
  std::string name;
  std::int64_t atoms;
  std::function<std::optional<Scene>(std::int64_t atoms, std::uint64_t seed)> scene;
  NeighborOptions options = {.cutoff = 5, .layout = ListLayout::matrix};
  std::optional<double> recorded = {};  ///< nvalchemi-toolkit-ops 0.4 on an H100: its best kernel as a graph
  bool in_double = false;
};

using Entry = std::array<int, 4>;

/// The neighbours of one atom by the definition, nearest first.
std::vector<Entry> row_by_brute_force(const Scene& scene, int atom, double cutoff) {
  const auto system = std::ranges::upper_bound(scene.offsets, atom) - scene.offsets.begin() - 1;
  const Cell& cell = scene.cells[system];
  const Vec3d a = cell.vectors[0];
  const Vec3d b = cell.vectors[1];
  const Vec3d c = cell.vectors[2];
  const auto reciprocal = [&](int axis, Vec3d normal) {
    return cell.periodic[axis] ? 1 / dot(normal, cell.vectors[axis]) * normal : Vec3d{};
  };
  const Mat3<double> fractions{reciprocal(0, cross(b, c)), reciprocal(1, cross(c, a)), reciprocal(2, cross(a, b))};
  const Vec3d spread = cutoff * Vec3d{length(fractions.x), length(fractions.y), length(fractions.z)};
  std::vector<std::pair<double, Entry>> found;
#pragma omp parallel for
  for (int other = scene.offsets[system]; other < scene.offsets[system + 1]; ++other) {
    const Vec3d apart = scene.positions[other] - scene.positions[atom];
    const Vec3d low = Vec3d{} - fractions.project(apart) - spread;
    const Vec3d high = low + 2.0 * spread;
    for (int x = static_cast<int>(std::ceil(low.x)); x <= high.x; ++x) {
      for (int y = static_cast<int>(std::ceil(low.y)); y <= high.y; ++y) {
        for (int z = static_cast<int>(std::ceil(low.z)); z <= high.z; ++z) {
          const double distance = length(apart + Mat3<double>{a, b, c}.combine(Vec3i{x, y, z}.as<double>()));
          if (distance >= cutoff || Entry{other, x, y, z} == Entry{atom, 0, 0, 0}) continue;
#pragma omp critical
          found.push_back({distance, {other, x, y, z}});
        }
      }
    }
  }
  std::sort(found.begin(), found.end());
  std::vector<Entry> entries;
  entries.reserve(found.size());
  for (const auto& [distance, entry] : found) entries.push_back(entry);
  return entries;
}

/// Checks a few rows whole, and returns the number of pairs.
template <class Real>
std::int64_t check_rows(Stream& stream, const NeighborView<Real>& view, const Scene& scene, const Case& timed) {
  const std::vector<int> counts = download(stream, std::span(view.counts, view.rows));
  for (int sample = 0; sample < 8; ++sample) {
    const int atom = static_cast<int>(mix(sample) % view.rows);
    const std::int64_t begin = view.offsets != nullptr ? download(stream, std::span(view.offsets + atom, 1))[0]
                                                       : std::int64_t{atom} * view.stride;
    const auto words = download(stream, std::span(view.neighbors + begin, counts[atom]));
    const auto shifts =
        view.shifts != nullptr ? download(stream, std::span(view.shifts + begin, counts[atom])) : std::vector<Vec3i>{};
    std::vector<Entry> found;
    for (int place = 0; place < counts[atom]; ++place) {
      const Vec3i shift = shifts.empty() ? view.compact.shift(words[place]) : shifts[place];
      found.push_back({view.compact.index(words[place]), shift.x, shift.y, shift.z});
    }
    std::vector<Entry> expected = row_by_brute_force(scene, atom, timed.options.cutoff + timed.options.skin);
    if (timed.options.nearest > 0) expected.resize(std::min<std::size_t>(expected.size(), timed.options.nearest));
    if (timed.options.order != RowOrder::by_distance && timed.options.nearest == 0)
      std::sort(expected.begin(), expected.end());
    if (timed.options.order == RowOrder::as_found && timed.options.nearest == 0) std::sort(found.begin(), found.end());
    require_right(found == expected, fmt::format("{}, atom {}", timed.name, atom));
  }
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

template <class Real>
void time_case(Session& session, const Case& timed, const Scene& scene) {
  Stream stream{session.stream.device()};
  const bool on_cpu = stream.device().platform == Platform::cpu;
  const int atoms = static_cast<int>(scene.positions.size());
  std::vector<Vec3<Real>> positions(atoms);
  std::transform(scene.positions.begin(), scene.positions.end(), positions.begin(),
                 [](Vec3d position) { return position.as<Real>(); });
  const auto forward = upload(stream, positions);
  for (std::size_t system = 0; system < scene.cells.size() && timed.options.skin == 0; ++system)
    std::reverse(positions.begin() + scene.offsets[system], positions.begin() + scene.offsets[system + 1]);
  const auto backward = upload(stream, positions);
  const auto offsets = upload(stream, scene.offsets);
  const auto cells = upload(stream, scene.cells);
  const auto input_of = [&](const Buffer<Vec3<Real>>& buffer) {
    return cells.size() > 1 ? NeighborInput<Real>{{buffer, offsets}, cells.view()}
                            : NeighborInput<Real>{{buffer}, scene.cells.front()};
  };
  const std::size_t input_bytes = stream.allocated_bytes();
  NeighborOptions options = timed.options;
  if (on_cpu && options.layout == ListLayout::matrix && options.nearest == 0) options.layout = ListLayout::pairs;
  NeighborList<Real> list{stream, options};
  const std::array inputs{input_of(forward), input_of(backward)};
  list.update(inputs[1]);
  const std::array graphs{stream.capture([&] { list.enqueue(inputs[0]); }),
                          stream.capture([&] { list.enqueue(inputs[1]); })};
  std::size_t turn = 0;
  const auto replay = [&] {
    graphs[++turn % 2].replay();
    stream.synchronize();
  };
  const auto call = [&] { list.update(inputs[++turn % 2]); };
  const double plain = median_microseconds([&] { return host_seconds(call); });
  Row row{timed.name, atoms, on_cpu ? plain : median_microseconds([&] { return host_seconds(replay); })};
  graphs[0].replay();
  const NeighborView<Real> view = list.result();
  const std::int64_t pairs = check_rows(stream, view, scene, timed);

  const std::size_t entry_bytes = 4 + (view.centers ? 4 : 0) + (view.shifts ? 12 : 0) +
                                  ((view.vectors ? 3 : 0) + (view.distances ? 1 : 0)) * sizeof(Real);
  const std::size_t result_bytes = list.enqueue(inputs[0]).entries * entry_bytes + atoms * (view.offsets ? 12 : 4);
  if (options.skin == 0) row.copy = copy_microseconds(session.stream, atoms * sizeof(Vec3<Real>) + pairs * entry_bytes);
  row.note = fmt::format("{:.1f} ps a pair, {:.1f} us as a plain call, {} bytes an atom beside the result",
                         1e6 * row.ours / static_cast<double>(pairs), plain,
                         (stream.allocated_bytes() - input_bytes - result_bytes) / atoms);
  if (session.on_h100() && timed.recorded && atoms == timed.atoms) {
    row.peer = "nvalchemi-0.4-recorded";
    row.peer_time = timed.recorded;
  } else if ((on_cpu || cells.size() == 1) && session.peers && options.layout == ListLayout::pairs &&
             options.order == RowOrder::as_found && !options.vectors && options.skin == 0) {
    if (const auto vesin = time_vesin(stream, scene, options.cutoff)) {
      // On a GPU, vesin misses a few pairs in ten million that it finds on the CPU.
      require_right(std::abs(vesin->pairs - pairs) <= (on_cpu ? 0 : pairs / 200'000),
                    fmt::format("{}: {} pairs, and {} from vesin", timed.name, pairs, vesin->pairs));
      row.peer = "vesin";
      row.peer_time = vesin->microseconds;
    }
  }
  session.report(row);
}

std::vector<Case> all_cases() {
  const auto one_gas = [](std::int64_t atoms, std::uint64_t seed) { return gas(atoms, seed); };
  const auto gases = [](std::int64_t atoms, std::uint64_t seed) {
    const int systems = static_cast<int>(std::max<std::int64_t>(atoms / 100, 1));
    return gas(systems * std::int64_t{100}, seed, systems);
  };
  constexpr ListLayout matrix = ListLayout::matrix;
  constexpr int million = 1'000'000;
  const NeighborOptions usual{.cutoff = 5, .layout = matrix};
  const NeighborOptions pairs{.cutoff = 5, .layout = ListLayout::pairs};
  const auto batch_of = [](int fewest, int most, double open_share) {
    return [=](std::int64_t atoms, std::uint64_t seed) { return mixed_batch(atoms, seed, fewest, most, open_share); };
  };
  return {{"10", 10, one_gas},
          {"1k", 1000, one_gas, usual, 40},
          {"10k", 10'000, one_gas, usual, 136},
          {"100k", 100'000, one_gas, usual, 529},
          {"1M", million, one_gas, usual, 4475},
          {"100k-long", 100'000, one_gas, {.cutoff = 10, .layout = matrix}, 2854},
          {"batch", 102'400, gases, usual, 419},
          {"1M-compact", million, one_gas, {.cutoff = 5, .layout = ListLayout::compact}},
          {"1M-by-index", million, one_gas, {.cutoff = 5, .layout = matrix, .order = RowOrder::by_index}},
          {"1M-by-distance", million, one_gas, {.cutoff = 5, .layout = matrix, .order = RowOrder::by_distance}},
          {"1M-nearest-16", million, one_gas, {.cutoff = 5, .layout = matrix, .nearest = 16}},
          {"1M-pairs", million, one_gas, pairs},
          {"1M-vectors", million, one_gas, {.cutoff = 5, .layout = matrix, .vectors = true, .distances = true}},
          {"1M-reused", million, one_gas, {.cutoff = 4.5, .skin = 0.5, .layout = matrix}},
          {"1M-float64", million, one_gas, usual, {}, true},
          {"10M", 10 * million, one_gas},
          {"100k-long-by-index", 100'000, one_gas, {.cutoff = 10, .layout = matrix, .order = RowOrder::by_index}},
          {"protein", 94'232, [](std::int64_t /*atoms*/, std::uint64_t seed) { return protein(seed); }},
          {"slab", 100'000, slab},
          {"cluster", 100'000, cluster},
          {"crystal", 103'823, crystal},
          {"dilute", 100'003, dilute, pairs},
          {"droplets", 100'003, droplets, pairs},
          {"batch-molecules", 100'003, batch_of(3, 60, 1), pairs},
          {"batch-crystals", 100'003, batch_of(2, 200, 0), pairs},
          {"batch-mixed", 100'003, batch_of(2, 20'000, 0.3), pairs}};
}

}  // namespace

void neighbors_suite(Session& session) {
  const bool on_cpu = session.stream.device().platform == Platform::cpu;
  for (const Case& timed : all_cases()) {
    // Sizes that are given pick the cases of those sizes, or resize the cases that are named.
    if (session.cases.empty() ? !session.wants(timed.name, timed.atoms) : !session.wants(timed.name)) continue;
    if (on_cpu && timed.atoms > 200'000 && session.cases.empty() && session.items.empty()) continue;
    for (const std::int64_t atoms :
         session.cases.empty() ? std::vector{timed.atoms} : session.items_or({timed.atoms})) {
      const std::optional<Scene> scene = timed.scene(atoms, session.seed);
      if (scene)
        timed.in_double || on_cpu ? time_case<double>(session, timed, *scene)
                                  : time_case<float>(session, timed, *scene);
    }
  }
  if (!session.cases.empty()) return;
  const std::vector<Case> cases = all_cases();
  for (const std::int64_t atoms : session.items) {
    if (std::any_of(cases.begin(), cases.end(), [&](const Case& known) { return known.atoms == atoms; })) continue;
    time_case<float>(session, {"gas", atoms, {}}, gas(atoms, session.seed));
  }
}

}  // namespace lanewise::bench
