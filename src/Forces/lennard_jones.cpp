#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/lennard_jones.hpp>

namespace lanewise {
namespace {

void validate_parameters(const LennardJonesParameters& parameters, const std::string& owner) {
  if (!(parameters.sigma > 0) || !std::isfinite(parameters.sigma)) {
    throw InvalidInput{"sigma of " + owner + " must be positive and finite"};
  }
  if (!(parameters.epsilon >= 0) || !std::isfinite(parameters.epsilon)) {
    throw InvalidInput{"epsilon of " + owner + " must be finite and not negative"};
  }
}

LennardJonesParameters mixed(const LennardJones& potential, int first, int second) {
  const LennardJonesParameters& a = potential.species.at(first);
  const LennardJonesParameters& b = potential.species.at(second);
  if (first == second) return a;
  return {potential.mixing == MixingRule::geometric ? std::sqrt(a.sigma * b.sigma) : (a.sigma + b.sigma) / 2,
          std::sqrt(a.epsilon * b.epsilon)};
}

}  // namespace

LennardJonesParameters LennardJones::between(int first, int second) const {
  for (const LennardJonesPair& pair : pairs) {
    if (std::minmax(pair.first, pair.second) == std::minmax(first, second)) return pair.parameters;
  }
  return mixed(*this, first, second);
}

std::vector<LennardJonesParameters> LennardJones::table() const {
  const auto count = static_cast<int>(species.size());
  std::vector<LennardJonesParameters> all(species.size() * species.size());
  for (int entry = 0; entry < count * count; ++entry) all[entry] = mixed(*this, entry / count, entry % count);
  for (const auto& [first, second, parameters] : pairs)
    all.at(first * count + second) = all.at(second * count + first) = parameters;
  return all;
}

void LennardJones::validate() const {
  if (!(cutoff > 0) || !std::isfinite(cutoff)) throw InvalidInput{"the cutoff must be positive and finite"};
  if (species.empty() || std::ssize(species) > max_species) {
    throw InvalidInput{"a potential has 1 to " + std::to_string(max_species) + " species, not " +
                       std::to_string(species.size())};
  }
  for (std::size_t i = 0; i < species.size(); ++i) validate_parameters(species[i], "species " + std::to_string(i));
  std::vector<bool> given(species.size() * species.size());
  for (const LennardJonesPair& pair : pairs) {
    const auto [low, high] = std::minmax(pair.first, pair.second);
    const std::string name = "the pair of species " + std::to_string(low) + " and " + std::to_string(high);
    if (low < 0 || high >= std::ssize(species)) throw InvalidInput{name + " names a species that does not exist"};
    if (given[low * species.size() + high]) throw InvalidInput{name + " is given twice"};
    given[low * species.size() + high] = true;
    validate_parameters(pair.parameters, name);
  }
}

TailCorrection tail_correction(const LennardJones& potential, std::span<const int> types, const Cell& cell) {
  if (!cell.fully_periodic()) return {};
  std::vector<double> counts(potential.species.size());
  for (const int type : types) ++counts.at(type);
  const std::vector<LennardJonesParameters> table = potential.table();
  TailCorrection tail;
  for (int a = 0; a < std::ssize(counts); ++a) {
    for (int b = 0; b < std::ssize(counts); ++b) {
      const auto [sigma, epsilon] = table[a * counts.size() + b];
      const double cube = std::pow(sigma / potential.cutoff, 3);
      const double scale = 8 * std::numbers::pi * counts[a] * counts[b] / cell.volume() * epsilon * std::pow(sigma, 3);
      tail.energy += scale * (std::pow(cube, 3) / 9 - cube / 3);
      tail.virial += scale * (4 * std::pow(cube, 3) / 3 - 2 * cube);
    }
  }
  return tail;
}

}  // namespace lanewise
