/// @file
/// The Monte Carlo barostat's choices (Aqvist and others, Chem. Phys. Lett. 384, 288).
#pragma once

#include <algorithm>
#include <cmath>

#include <lanewise/Dynamics/random.hpp>
#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::detail {

struct VolumeMoves {
  static constexpr double limit = 0.4;

  double largest_change = 0;  ///< of the volume's logarithm, so that it need not follow the volume and bias it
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
    const double growth = largest_change * (2 * uniform(0) - 1);
    const double change = volume * std::expm1(growth);
    const double thermal_energy = constants::real_units.boltzmann * thermostat.temperature;
    return {volume + change, thermal_energy * ((molecules + 1) * growth - std::log(uniform(1))) -
                                 barostat.pressure / constants::real_units.pressure_per_energy_density * change};
  }

  /// Keeps the acceptance between a quarter and three quarters.
  void note(bool accepted) {
    ++attempts;
    acceptances += accepted ? 1 : 0;
    constexpr int enough = 10;
    const bool few = 4 * acceptances < attempts;
    if (attempts < enough || (!few && 4 * acceptances <= 3 * attempts)) return;
    *this = {std::min(few ? largest_change / 1.2 : largest_change * 1.2, limit)};
  }
};

}  // namespace lanewise::detail
