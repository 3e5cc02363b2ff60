#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Dynamics/random.hpp>
#include <lanewise/Dynamics/system.hpp>

namespace lanewise {
namespace {

bool is_finite(Vec3d vector) { return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z); }

bool is_positive(double value) { return value > 0 && std::isfinite(value); }

[[noreturn]] void refuse_size() { throw InvalidInput{"a system has at most " + std::to_string(max_atoms) + " atoms"}; }

std::vector<Vec3d> basis_of(Lattice lattice) {
  if (lattice == Lattice::simple_cubic) return {{0, 0, 0}};
  if (lattice == Lattice::body_centered) return {{0, 0, 0}, {0.5, 0.5, 0.5}};
  return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
}

}  // namespace

void System::validate() const {
  cell.validate();
  if (std::ssize(positions) > max_atoms) refuse_size();
  if (types.size() != positions.size() || (!velocities.empty() && velocities.size() != positions.size())) {
    throw InvalidInput{"the system has " + std::to_string(positions.size()) + " positions but " +
                       std::to_string(types.size()) + " types and " + std::to_string(velocities.size()) +
                       " velocities"};
  }
  for (std::size_t species = 0; species < masses.size(); ++species) {
    if (!is_positive(masses[species]))
      throw InvalidInput{"the mass of species " + std::to_string(species) + " must be positive and finite"};
  }
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    const auto refuse = [&](const char* why) { throw InvalidInput{"atom " + std::to_string(atom) + " has " + why}; };
    if (!is_finite(positions[atom])) refuse("a coordinate that is not finite");
    if (!velocities.empty() && !is_finite(velocities[atom])) refuse("a velocity that is not finite");
    if (types[atom] < 0 || types[atom] >= std::ssize(masses)) refuse("a type without a mass");
  }
}

System make_lattice(Lattice lattice, std::array<std::int64_t, 3> cells, double density) {
  if (!is_positive(density)) throw InvalidInput{"the density must be positive and finite"};
  if (*std::min_element(cells.begin(), cells.end()) < 1)
    throw InvalidInput{"a lattice has at least one cell on each axis"};
  const std::vector<Vec3d> basis = basis_of(lattice);
  const Vec3d counts = Vec3<std::int64_t>{cells[0], cells[1], cells[2]}.as<double>();
  const double atoms = counts.x * counts.y * counts.z * static_cast<double>(basis.size());
  if (atoms > max_atoms) refuse_size();
  const double edge = std::cbrt(static_cast<double>(basis.size()) / density);
  System system{.cell = Cell::orthorhombic(edge * counts), .masses = {1}};
  system.positions.reserve(static_cast<std::size_t>(atoms));
  for (int z = 0; z < cells[2]; ++z) {
    for (int y = 0; y < cells[1]; ++y) {
      for (int x = 0; x < cells[0]; ++x) {
        for (const Vec3d site : basis) system.positions.push_back(edge * (Vec3i{x, y, z}.as<double>() + site));
      }
    }
  }
  system.types.resize(system.positions.size());
  return system;
}

void assign_types(System& system, std::span<const double> fractions, std::uint64_t seed) {
  const double total = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  if (!is_positive(total) || *std::min_element(fractions.begin(), fractions.end()) < 0) {
    throw InvalidInput{"the fractions of the species must not be negative, nor all zero"};
  }
  std::vector<int>& types = system.types;
  types.clear();
  double through = 0;
  for (int species = 0; species < std::ssize(fractions); ++species) {
    through += fractions[species];
    types.resize(std::llround(through / total * static_cast<double>(system.positions.size())), species);
  }
  for (int atom = 1; atom < std::ssize(types); ++atom) {
    const RandomWords words = draw(seed, RandomUse::species, atom);
    std::swap(types[atom], types[(std::uint64_t{words.word[0]} << 32 | words.word[1]) % (atom + 1)]);
  }
}

void draw_velocities(System& system, double temperature, const constants::UnitSystem& units, std::uint64_t seed) {
  if (temperature != 0 && !is_positive(temperature))
    throw InvalidInput{"the temperature must be finite and not negative"};
  system.velocities.assign(system.positions.size(), {});
  system.validate();
  const int atoms = static_cast<int>(system.positions.size());
  if (atoms < 2 || temperature == 0) return;
  const auto mass = [&](int atom) { return system.masses[system.types[atom]]; };
  const std::uint64_t key = seed ^ digest_of(system.positions);
  Vec3d momentum{};
  double total_mass = 0;
  for (int atom = 0; atom < atoms; ++atom) {
    system.velocities[atom] = 1 / std::sqrt(mass(atom)) * normals(draw(key, RandomUse::velocities, atom)).as<double>();
    momentum += mass(atom) * system.velocities[atom];
    total_mass += mass(atom);
  }
  double twice_kinetic = 0;
  for (int atom = 0; atom < atoms; ++atom) {
    system.velocities[atom] -= 1 / total_mass * momentum;
    twice_kinetic += units.energy_per_mass_speed2 * mass(atom) * dot(system.velocities[atom], system.velocities[atom]);
  }
  const double scale = std::sqrt(3.0 * (atoms - 1) * units.boltzmann * temperature / twice_kinetic);
  for (Vec3d& velocity : system.velocities) velocity = scale * velocity;
}

void draw_velocities(Coordinates& coordinates, const Topology& topology, double temperature, std::uint64_t seed) {
  // As a System with a species for each atom that has a mass.
  System massive;
  for (const double mass : topology.masses) {
    if (mass == 0) continue;
    massive.types.push_back(static_cast<int>(massive.masses.size()));
    massive.masses.push_back(mass);
  }
  massive.positions.resize(massive.masses.size());
  draw_velocities(massive, temperature, constants::real_units, seed ^ digest_of(coordinates.positions));
  coordinates.velocities.clear();
  auto next = massive.velocities.begin();
  for (const double mass : topology.masses) coordinates.velocities.push_back(mass == 0 ? Vec3d{} : *next++);
}

}  // namespace lanewise
