/// @file
/// Counter-based random numbers: a draw depends on its seed and its counters, never on what ran before.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise {

/// Four random words.
struct RandomWords {
  std::uint32_t word[4];
};

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (SC 2011).
LANEWISE_HOST_DEVICE RandomWords philox(RandomWords counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
  LANEWISE_UNROLL
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter.word[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter.word[2];
    counter = {
        {static_cast<std::uint32_t>(second >> 32) ^ counter.word[1] ^ key_low, static_cast<std::uint32_t>(second),
         static_cast<std::uint32_t>(first >> 32) ^ counter.word[3] ^ key_high, static_cast<std::uint32_t>(first)}};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

/// Keeps the draws of one seed for different uses apart.
enum class RandomUse : std::uint32_t { thermostat, velocities, species, barostat };

/// The words for one atom at one step.
LANEWISE_HOST_DEVICE RandomWords draw(std::uint64_t seed, RandomUse use, int atom, std::uint64_t step = 0) {
  return philox({{static_cast<std::uint32_t>(atom), static_cast<std::uint32_t>(use), static_cast<std::uint32_t>(step),
                  static_cast<std::uint32_t>(step >> 32)}},
                seed);
}

/// Bits to mix into a seed, so that runs from different positions draw different numbers, even under one seed.
inline std::uint64_t digest_of(std::span<const Vec3d> positions) {
  std::uint64_t digest = 0;
  for (const Vec3d position : positions) {
    for (const double coordinate : {position.x, position.y, position.z})
      digest = std::rotl(digest ^ std::bit_cast<std::uint64_t>(coordinate + 0.0), 27) * 0x9E3779B97F4A7C15;
  }
  return digest;
}

/// Three standard normal numbers, by Box and Muller's method.
LANEWISE_HOST_DEVICE Vec3f normals(RandomWords words) {
  constexpr float per_word = 1.0F / 4294967296.0F;
  const auto radius = [&](int i) {
    return std::sqrt(-2 * std::log((static_cast<float>(words.word[i]) + 0.5F) * per_word));
  };
  // A point within one of four quarter circles, where a short series gives the sine. The library's needs a stack.
  const auto direction = [&](int i) {
    constexpr float half_pi = 1.57079632679F;
    const float angle = (static_cast<float>(words.word[i] >> 2) * (4 * per_word) - 0.5F) * half_pi;
    const float square = angle * angle;
    const float sine = angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
    const float cosine = std::sqrt(1 - sine * sine);
    const float sign = (words.word[i] & 1) != 0 ? -1 : 1;
    return (words.word[i] & 2) != 0 ? Vec3f{sign * sine, sign * cosine, 0} : Vec3f{sign * cosine, sign * sine, 0};
  };
  const Vec3f pair = radius(0) * direction(1);
  return {pair.x, pair.y, radius(2) * direction(3).x};
}

}  // namespace lanewise
