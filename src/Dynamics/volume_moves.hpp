/// @file
/// The Monte Carlo barostat's choices (Aqvist and others, Chem. Phys. Lett. 384, 288).
#pragma once

#include <algorithm>
#include <cmath>

#include <lanewise/Dynamics/random.hpp>
#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::detail {

struct VolumeMoves {
  double largest_change = 0;
  int attempts = 0;
  int acceptances = 0;

  /// A trial volume, and the greatest rise of the energy that it may bring.
  struct Trial {
    double volume;
    double affordable;
  };

  [[nodiscard]] Trial propose(const Barostat& barostat, const Langevin& thermostat, std::int64_t step, double volume,
                              int molecules) const {
    const RandomWords words = draw(thermostat.seed, RandomUse::barostat, 0, step);
    const auto uniform = [&](int word) { return (words.word[word] + 0.5) / 4294967296.0; };
    const double change = largest_change * (2 * uniform(0) - 1);
    const double thermal_energy = constants::real_units.boltzmann * thermostat.temperature;
    return {volume + change, thermal_energy * (molecules * std::log1p(change / volume) - std::log(uniform(1))) -
                                 barostat.pressure / constants::real_units.pressure_per_energy_density * change};
  }

  /// Keeps the acceptance between a quarter and three quarters.
  void note(bool accepted, double volume) {
    ++attempts;
    acceptances += accepted ? 1 : 0;
    constexpr int enough = 10;
    const bool few = 4 * acceptances < attempts;
    if (attempts < enough || !(few || 4 * acceptances > 3 * attempts)) return;
    *this = {std::min(few ? largest_change / 1.2 : largest_change * 1.2, volume / 4)};
  }
};

}  // namespace lanewise::detail
