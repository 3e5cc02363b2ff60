/// @file
/// A made-up system that has every kind of term and of constraint, and its energy by the definitions.
#pragma once

#include <complex>
#include <numbers>
#include <random>
#include <set>

#include <lanewise/Dynamics/simulation.hpp>

namespace lanewise::test {

struct MolecularSystem {
  Coordinates start;
  ForceField field;

  int add_atom(Vec3d position, double mass, double charge, int type) {
    Topology& topology = field.topology;
    start.positions.push_back(position);
    topology.masses.push_back(mass);
    topology.charges.push_back(charge);
    topology.types.push_back(type);
    topology.atomic_numbers.push_back(static_cast<int>(std::ceil(mass / 2)));
    return topology.atoms() - 1;
  }

  [[nodiscard]] double distance(int a, int b) const { return length(start.positions[a] - start.positions[b]); }

  /// A centre with hydrogens, which are constrained if `rigid`. Two of them may be joined, and then have a virtual
  /// site.
  void add_star(Vec3d centre, int arms, bool rigid, bool water, std::mt19937& random) {
    Topology& topology = field.topology;
    const std::array<Vec3d, 4> corners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
    const double sign = random() % 2 == 0 ? 0.57 : -0.57;
    const bool has_site = water && random() % 2 == 0;
    const int first = add_atom(centre, 16, has_site ? 0 : (arms == 4 ? -0.6 : -0.4 * arms), 0);
    for (int arm = 0; arm < arms; ++arm) add_atom(centre + sign * corners[(arm + first) % 4], 2, 0.4, 1);
    const auto join = [&](int a, int b) {
      if (rigid) return topology.constraints.push_back({{a, b}, distance(a, b)});
      topology.bonds.push_back({{a, b}, 300, 1.01 * distance(a, b)});
    };
    for (int arm = 1; arm <= arms; ++arm) {
      join(first + arm, first);
      for (int other = 1; other < arm && !water; ++other)
        topology.angles.push_back({{first + other, first, first + arm}, 40, 1.85});
    }
    if (water) join(first + 1, first + 2);
    if (has_site) topology.virtual_sites.push_back({add_atom(centre, 0, -0.8, 2), {first, first + 1, first + 2}, 0.13});
    for (int a = first; a < topology.atoms(); ++a) {
      for (int b = first; b < a; ++b) topology.exclusions.push_back({a, b});
    }
  }

  void add_chain(Vec3d centre) {
    Topology& topology = field.topology;
    const int first = topology.atoms();
    for (int k = 0; k < 5; ++k) {
      const int atom =
          add_atom(centre + Vec3d{0.55 * (k - 2), std::cos(1.5 * k), std::sin(1.5 * k)}, 12, 0.1 * (k - 2), 1);
      if (k >= 1) topology.bonds.push_back({{atom - 1, atom}, 250, 1.45});
      if (k >= 2) topology.angles.push_back({{atom - 2, atom - 1, atom}, 60, 1.8});
      if (k >= 3) topology.dihedrals.push_back({{atom - 3, atom - 2, atom - 1, atom}, k - 1, 1.3, 0.4 * k});
      if (k >= 3) topology.scaled_pairs.push_back({{atom - 3, atom}, 1 / 1.2, 0.5});
      for (int other = std::max(first, atom - 3); other < atom; ++other) topology.exclusions.push_back({other, atom});
    }
    CmapGrid grid{48, {}};
    for (int point = 0; point < grid.size * grid.size; ++point) {
      const auto angle = [&](int step) { return std::numbers::pi * (2.0 * step / grid.size - 1); };
      grid.energies.push_back(map_energy(angle(point / grid.size), angle(point % grid.size)));
    }
    topology.cmap_grids = {grid};
    topology.cmaps.push_back({{first, first + 1, first + 2, first + 3, first + 4}, 0});
    field.restraints.push_back({first, start.positions[first] + Vec3d{0.1, 0, 0.2}, 2});
  }

  static double map_energy(double phi, double psi) {
    return std::sin(phi + 0.3) * std::cos(psi - 1) + 0.5 * std::sin(psi);
  }
};

/// A molecule on each point of a skewed lattice, with a net charge.
inline MolecularSystem molecular_system(int across, bool rigid, bool periodic = true) {
  MolecularSystem system{{}, {.cutoff = 6}};
  Topology& topology = system.field.topology;
  topology.type_count = 3;
  topology.lennard_jones = {{5.8e5, 595}, {3e3, 20}, {0, 0}, {3e3, 20}, {40, 1}, {0, 0}, {0, 0}, {0, 0}, {0, 0}};
  const Mat3<double> step{{4.1, 0, 0}, {0.9, 3.9, 0}, {-1.1, 0.8, 4}};
  if (periodic)
    system.start.cell = {{1.0 * across * step.x, 1.0 * across * step.y, 1.0 * across * step.z}, {true, true, true}};
  std::mt19937 random{5};
  for (int point = 0; point < across * across * across; ++point) {
    const Vec3d centre =
        step.combine(Vec3i{point % across, point / across % across, point / across / across}.as<double>());
    if (point == 0) {
      system.add_chain(centre);
    } else {
      system.add_star(centre, point < 6 ? point - 1 : 2, rigid, point >= 6, random);
    }
  }
  return system;
}

/// Calls `visit(cells)` for the integer vectors up to `most` on each axis.
template <class Visit>
void for_each_cell(int most, Visit visit) {
  for (int x = -most; x <= most; ++x) {
    for (int y = -most; y <= most; ++y) {
      for (int z = -most; z <= most; ++z) visit(Vec3i{x, y, z}.as<double>());
    }
  }
}

/// The terms between molecules, with Ewald's sum taken explicitly.
inline void add_nonbonded(const ForceField& field, const Cell& cell, const std::vector<Vec3d>& at, EnergyTerms& terms) {
  const Topology& topology = field.topology;
  const bool periodic = cell.fully_periodic();
  const double splitting = periodic ? 0.45 : 0;
  const Mat3<double> vectors{cell.vectors[0], cell.vectors[1], cell.vectors[2]};
  std::set<std::pair<int, int>> excluded;
  for (const auto [a, b] : topology.exclusions) excluded.insert(std::minmax(a, b));
  double net = 0;
  for (int a = 0; a < topology.atoms(); ++a) {
    net += topology.charges[a];
    terms.coulomb -=
        constants::coulomb * splitting * std::numbers::inv_sqrtpi * topology.charges[a] * topology.charges[a];
    for (int b = a; b < topology.atoms(); ++b) {
      const double charges = constants::coulomb * topology.charges[a] * topology.charges[b];
      const PairCoefficients lj = topology.lennard_jones[topology.types[a] * topology.type_count + topology.types[b]];
      for_each_cell(periodic ? 2 : 0, [&](Vec3d cells) {
        const double r = length(at[b] - at[a] + vectors.combine(cells));
        if (r == 0 || (periodic && r > 11)) return;
        const double share = a == b ? 0.5 : 1;
        const bool left_out = cells == Vec3d{} && excluded.contains({a, b});
        terms.coulomb += share * charges * (left_out ? -std::erf(splitting * r) : std::erfc(splitting * r)) / r;
        if (!left_out && (r < field.cutoff || !periodic))
          terms.lj += share * (lj.repulsion / std::pow(r, 12) - lj.attraction / std::pow(r, 6));
      });
    }
  }
  if (!periodic) return;
  const double per_volume = constants::coulomb / (2 * cell.volume());
  terms.coulomb -= per_volume * std::numbers::pi * net * net / (splitting * splitting);
  for_each_cell(9, [&](Vec3d numbers) {
    const Vec3d wave = 2 * std::numbers::pi * detail::reciprocal_vectors(cell).combine(numbers);
    if (numbers == Vec3d{}) return;
    std::complex<double> sum;
    for (int atom = 0; atom < topology.atoms(); ++atom)
      sum += topology.charges[atom] * std::polar(1.0, dot(wave, at[atom]));
    terms.coulomb += per_volume * 4 * std::numbers::pi * std::exp(-dot(wave, wave) / (4 * splitting * splitting)) /
                     dot(wave, wave) * std::norm(sum);
  });
}

inline EnergyTerms energy_by_definition(const ForceField& field, const Cell& cell, std::vector<Vec3d> at) {
  const Topology& topology = field.topology;
  for (const auto& [site, of, weight] : topology.virtual_sites)
    at[site] = (1 - 2 * weight) * at[of[0]] + weight * (at[of[1]] + at[of[2]]);
  const auto unit = [&](int from, int to) { return 1 / length(at[to] - at[from]) * (at[to] - at[from]); };
  const auto dihedral = [&](const int* four) {
    const Vec3d axis = unit(four[1], four[2]);
    const auto across = [&](Vec3d arm) { return arm - dot(arm, axis) * axis; };
    const Vec3d near = across(unit(four[1], four[0]));
    const Vec3d far = across(unit(four[2], four[3]));
    return std::atan2(dot(cross(near, far), axis), dot(near, far));
  };
  EnergyTerms terms;
  for (const auto& [of, stiffness, rest] : topology.bonds)
    terms.bond += stiffness * std::pow(length(at[of[0]] - at[of[1]]) - rest, 2);
  for (const auto& [of, stiffness, rest] : topology.angles)
    terms.angle += stiffness * std::pow(std::acos(dot(unit(of[1], of[0]), unit(of[1], of[2]))) - rest, 2);
  for (const Dihedral& term : topology.dihedrals)
    terms.dihedral += term.barrier * (1 + std::cos(term.periodicity * dihedral(term.atoms.data()) - term.phase));
  for (const Cmap& term : topology.cmaps)
    terms.cmap += MolecularSystem::map_energy(dihedral(term.atoms.data()), dihedral(term.atoms.data() + 1));
  for (const auto& [of, coulomb_scale, lj_scale] : topology.scaled_pairs) {
    const double r = length(at[of[0]] - at[of[1]]);
    const PairCoefficients lj =
        topology.lennard_jones[topology.types[of[0]] * topology.type_count + topology.types[of[1]]];
    terms.lj14 += lj_scale * (lj.repulsion / std::pow(r, 12) - lj.attraction / std::pow(r, 6));
    terms.coulomb14 += coulomb_scale * constants::coulomb * topology.charges[of[0]] * topology.charges[of[1]] / r;
  }
  for (const auto& [atom, position, stiffness] : field.restraints)
    terms.restraint += stiffness * std::pow(length(at[atom] - position), 2);
  add_nonbonded(field, cell, at, terms);
  return terms;
}

}  // namespace lanewise::test
