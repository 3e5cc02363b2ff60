// The suites of the sorts that the host calls. All of them copy, and values are the keys' positions.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include <lanewise/Sorting/sort.hpp>

#include "bench.hpp"
#include "sort_check.hpp"
#include "sort_peers.hpp"

namespace lanewise::bench {
namespace {

template <class Key, bool Pairs>
void standard_sort(const SortTask& task, int begin, int end) {
  const auto* in = static_cast<const Key*>(task.keys_in);
  auto* out = static_cast<Key*>(task.keys_out);
  if constexpr (Pairs) {
    std::vector<std::pair<Key, std::uint32_t>> pairs(end - begin);
    for (int i = begin; i < end; ++i) pairs[i - begin] = {in[i], task.values_in[i]};
    std::sort(pairs.begin(), pairs.end());
    for (int i = begin; i < end; ++i) std::tie(out[i], task.values_out[i]) = pairs[i - begin];
  } else {
    std::copy(in + begin, in + end, out + begin);
    std::sort(out + begin, out + end);
  }
}

std::size_t run_standard_sort(const SortTask& task, void* scratch, std::size_t /*bytes*/) {
  if (scratch == nullptr) return 1;
  visit_types(task.types, [&]<class Key, class Pairs>(Key, Pairs) {
    if (task.offsets == nullptr) standard_sort<Key, Pairs::value>(task, 0, task.count);
    for (int s = 0; s < task.segments; ++s)
      standard_sort<Key, Pairs::value>(task, task.offsets[s], task.offsets[s + 1]);
  });
  return 1;
}

enum class Spread { uniform, skewed, few_values, sorted };

struct Variant {
  const char* name;
  SortTypes types;
  Spread spread = Spread::uniform;
  bool stable = false;
};

/// The first two run at every size.
constexpr std::array variants{Variant{"keys", SortTypes::u32},
                              Variant{"pairs", SortTypes::u32_pairs, Spread::uniform, true},
                              Variant{"u64", SortTypes::u64},
                              Variant{"u64-pairs", SortTypes::u64_pairs, Spread::uniform, true},
                              Variant{"f32", SortTypes::f32},
                              Variant{"f32-stable", SortTypes::f32, Spread::uniform, true},
                              Variant{"skewed-pairs", SortTypes::u32_pairs, Spread::skewed, true},
                              Variant{"few-valued-pairs", SortTypes::u32_pairs, Spread::few_values, true},
                              Variant{"sorted-pairs", SortTypes::u32_pairs, Spread::sorted, true}};

/// Floats are bell-shaped around zero. Skewed keys have a uniform number of leading zeros.
template <class Key>
Key key_at(std::uint64_t seed, int position, Spread spread) {
  const std::uint64_t bits = mix(mix(seed) + position);
  if constexpr (std::is_floating_point_v<Key>) {
    return static_cast<Key>(static_cast<double>(bits >> 32) - static_cast<std::uint32_t>(bits));
  } else {
    if (spread == Spread::skewed) return static_cast<Key>(bits) >> (bits >> 59);
    if (spread == Spread::few_values) return static_cast<Key>(mix(bits % 16));
    return spread == Spread::sorted ? static_cast<Key>(position) : static_cast<Key>(bits);
  }
}

template <class Key>
void time_sort(Session& session, const std::string& name, const Variant& variant, bool pairs,
               const std::vector<int>& offsets, bool segmented) {
  Stream stream{session.stream.device()};
  const int count = offsets.back();
  std::vector<Key> keys(count);
#pragma omp parallel for
  for (int i = 0; i < count; ++i) keys[i] = key_at<Key>(session.seed, i, variant.spread);
  std::vector<std::uint32_t> values(pairs ? count : 0);
  std::iota(values.begin(), values.end(), 0);
  const Buffer<Key> keys_in = upload(stream, keys);
  const Buffer<std::uint32_t> values_in = upload(stream, values);
  const Buffer<int> device_offsets = upload(stream, offsets);
  Buffer<Key> keys_out{stream, keys.size()};
  Buffer<std::uint32_t> values_out{stream, values.size()};

  const std::size_t before = stream.allocated_bytes();
  const SortOptions options{.stable = variant.stable};
  const Segments segments = Segments::offsets(device_offsets);
  Row row{name, count, device_microseconds(stream, [&] {
            if (segmented && pairs)
              return segmented_sort_pairs(stream, keys_in, values_in, keys_out, values_out, segments, options);
            if (segmented) return segmented_sort(stream, keys_in, keys_out, segments, options);
            if (pairs) return sort_pairs(stream, keys_in, values_in, keys_out, values_out, options);
            lanewise::sort(stream, keys_in, keys_out, options);
          })};
  const std::size_t scratch_bytes = stream.allocated_bytes() - before;
  require_right(is_sorted_copy(keys, download(stream, keys_out), download(stream, values_out), offsets), name);
  row.copy =
      copy_microseconds(stream, 2 * (count * sizeof(Key) + values.size() * 4) + (segmented ? offsets.size() * 4 : 0));
  const std::string rate = fmt::format("{:.1f} Gkeys/s", 1e-3 * count / row.ours);

  const SortTask task{variant.types,
                      count,
                      keys_in.data(),
                      keys_out.data(),
                      values_in.data(),
                      values_out.data(),
                      segmented ? device_offsets.data() : nullptr,
                      segmented ? static_cast<int>(segments.size()) : 0,
                      stream.native()};
  for (const SortPeer& peer : sort_peers()) {
    if (!session.peers || peer.segmented != segmented) continue;
    if (stream.device().platform != (peer.on_cuda ? Platform::cuda : Platform::cpu)) continue;
    Buffer<std::byte> scratch{stream, peer.run(task, nullptr, 0)};
    row.peer = peer.name;
    row.peer_time = device_microseconds(stream, [&] { peer.run(task, scratch.data(), scratch.size()); });
    row.note = fmt::format("{}, scratch {} against {} kB", rate, scratch_bytes / 1000, scratch.size() / 1000);
    session.report(row);
  }
  row.note = rate;
  if (row.peer.empty()) session.report(row);
}

void time_variant(Session& session, const std::string& name, const Variant& variant, const std::vector<int>& offsets,
                  bool segmented) {
  visit_types(variant.types, [&]<class Key, class Pairs>(Key, Pairs) {
    time_sort<Key>(session, name, variant, Pairs::value, offsets, segmented);
  });
}

int checked_count(std::int64_t items) {
  if (items > 1 << 30) throw InvalidInput{"the sorting suites take at most 2^30 items"};
  return static_cast<int>(items);
}

}  // namespace

std::vector<SortPeer>& sort_peers() {
  static std::vector<SortPeer> peers{{"std-sort", false, false, run_standard_sort},
                                     {"std-sort", false, true, run_standard_sort}};
  return peers;
}

void device_sort_suite(Session& session) {
  using Sizes = std::vector<std::int64_t>;
  Sizes all{1 << 10, 3000,    1 << 12, 10'000,  1 << 14, 1 << 16, 100'003,
            1 << 18, 700'001, 1 << 20, 1 << 21, 1 << 22, 1 << 23};
  if (session.stream.device().platform != Platform::cpu) all.insert(all.end(), {1 << 24, 1 << 26});
  const Sizes some{1 << 12, 1 << 16, 1 << 20, 1 << 22, 1 << 23};
  for (std::size_t index = 0; index < variants.size(); ++index) {
    if (!session.wants(variants[index].name)) continue;
    for (const std::int64_t count : session.items_or(index < 2 ? all : some)) {
      time_variant(session, variants[index].name, variants[index], {0, checked_count(count)}, false);
    }
  }
}

void segmented_sort_suite(Session& session) {
  std::mt19937_64 random{session.seed};
  using Lengths = std::function<int()>;
  const auto poisson = [&](double mean) -> Lengths {
    return [&random, lengths = std::poisson_distribution<int>{mean}]() mutable { return lengths(random); };
  };
  const Lengths pareto = [&] {
    return static_cast<int>(std::min(4 * std::pow(1 - std::uniform_real_distribution<>{}(random), -1 / 1.2), 1e5));
  };
  struct Distribution {
    std::string name;
    Lengths length;
    bool all_variants = false;
  };
  const std::vector<Distribution> distributions{{"mean-12", poisson(12), true},
                                                {"mean-24", poisson(24)},
                                                {"mean-52", poisson(52), true},
                                                {"mean-140", poisson(140)},
                                                {"mean-270", poisson(270)},
                                                {"mean-420", poisson(420)},
                                                {"mean-700", poisson(700)},
                                                {"mean-2000", poisson(2000), true},
                                                {"mean-50000", poisson(50'000), true},
                                                {"0-to-256", [&] { return static_cast<int>(random() % 257); }},
                                                {"pareto", pareto, true}};
  for (const std::int64_t items :
       session.items_or({session.stream.device().platform == Platform::cpu ? 1 << 22 : 1 << 26})) {
    for (const Distribution& distribution : distributions) {
      std::vector<int> offsets{0};
      for (std::size_t index = 0; index < (distribution.all_variants ? variants.size() : 2); ++index) {
        const std::string name = distribution.name + "/" + variants[index].name;
        if (!session.wants(name) && !session.wants(variants[index].name) && !session.wants(distribution.name)) continue;
        while (offsets.back() < items)
          offsets.push_back(std::min(offsets.back() + distribution.length(), checked_count(items)));
        time_variant(session, name, variants[index], offsets, true);
      }
    }
  }
}

}  // namespace lanewise::bench
