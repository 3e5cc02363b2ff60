/// @file
/// Keys that have tripped other sorts, and the documented order written without bit tricks.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace lanewise::test {

enum class Pattern {
  random,
  all_equal,
  sorted,
  reversed,
  few_values,
  extremes,
  skewed,
  close_with_outliers,
  small_numbers
};

inline constexpr std::array all_patterns{Pattern::random,   Pattern::all_equal,           Pattern::sorted,
                                         Pattern::reversed, Pattern::few_values,          Pattern::extremes,
                                         Pattern::skewed,   Pattern::close_with_outliers, Pattern::small_numbers};

template <class Key>
std::uint64_t bits_of(Key key) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &key, sizeof(Key));
  return bits;
}

template <class Key>
Key with_bits(std::uint64_t bits) {
  Key key;
  std::memcpy(&key, &bits, sizeof(Key));
  return key;
}

template <class Key>
bool goes_before(Key a, Key b) {
  if constexpr (std::is_floating_point_v<Key>) {
    const auto group = [](Key key) { return !std::isnan(key) ? 0 : (std::signbit(key) ? -1 : 1); };
    if (group(a) != group(b)) return group(a) < group(b);
    if (group(a) != 0) return group(a) > 0 ? bits_of(a) < bits_of(b) : bits_of(a) > bits_of(b);
  }
  return a < b;
}

template <class Key>
std::vector<Key> make_keys(Pattern pattern, std::size_t count, std::mt19937_64& random) {
  using Limits = std::numeric_limits<Key>;
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
  // Among these is whatever a sort pads with, in either direction, and both zeros.
  const std::array extremes{Limits::lowest(),
                            Limits::max(),
                            Limits::infinity(),
                            Key{0},
                            with_bits<Key>(sign),
                            with_bits<Key>(~sign),
                            with_bits<Key>(~std::uint64_t{0}),
                            Limits::quiet_NaN(),
                            with_bits<Key>(bits_of(Limits::infinity()) | sign),
                            with_bits<Key>(1)};
  const std::uint64_t base = random();
  std::vector<Key> keys(count);
  for (Key& key : keys) {
    const std::uint64_t bits = random();
    key = with_bits<Key>(bits);
    if (pattern == Pattern::small_numbers)
      key = static_cast<Key>(static_cast<int>(bits % 20'001) - 10'000) / static_cast<Key>(bits >> 63 != 0 ? 7 : -7);
    if (pattern == Pattern::all_equal) key = with_bits<Key>(base);
    if (pattern == Pattern::few_values) key = with_bits<Key>(base * (bits % 5));
    if (pattern == Pattern::extremes) key = extremes[bits % extremes.size()];
    if (pattern == Pattern::skewed) key = with_bits<Key>(bits_of(key) >> random() % (8 * sizeof(Key)));
    if (pattern == Pattern::close_with_outliers && random() % 16 != 0) key = with_bits<Key>(base + bits % (4 * count));
  }
  if (pattern == Pattern::sorted || pattern == Pattern::reversed) std::sort(keys.begin(), keys.end(), goes_before<Key>);
  if (pattern == Pattern::reversed) std::reverse(keys.begin(), keys.end());
  return keys;
}

/// Whether `out` holds the keys of `in` from `begin` to `end` in order. `sources`, unless empty, must tell where each
/// came from. Only the first `wanted` are looked at.
template <class Key, class Source, class Less>
bool is_sorted_from(const std::vector<Key>& in, const std::vector<Key>& out, const std::vector<Source>& sources,
                    std::size_t begin, std::size_t end, Less less, bool stable, std::size_t wanted = ~std::size_t{0}) {
  std::vector<std::size_t> order(end - begin);
  std::iota(order.begin(), order.end(), begin);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return less(in[a], in[b]); });
  std::vector<std::uint64_t> given;
  std::vector<std::uint64_t> returned;
  std::vector<bool> seen(order.size());
  for (std::size_t i = 0; i < std::min(order.size(), wanted); ++i) {
    const Key expected = in[order[i]];
    const Key found = out[begin + i];
    if (stable ? bits_of(found) != bits_of(expected) : less(found, expected) || less(expected, found)) return false;
    if (!stable && wanted >= order.size()) {
      given.push_back(bits_of(expected));
      returned.push_back(bits_of(found));
    }
    if (sources.empty()) continue;
    const auto source = static_cast<std::size_t>(sources[begin + i]);
    if (source < begin || source >= end || seen[source - begin] || bits_of(in[source]) != bits_of(found)) return false;
    if (stable && source != order[i]) return false;
    seen[source - begin] = true;
  }
  std::sort(given.begin(), given.end());
  std::sort(returned.begin(), returned.end());
  return given == returned;
}

}  // namespace lanewise::test
