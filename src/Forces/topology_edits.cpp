// What prepares a topology for long time steps: constraints and heavier hydrogens.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/topology_waters.hpp>

namespace lanewise {
namespace {

void make_water_rigid(Topology& topology) {
  const detail::Waters waters = detail::find_waters(topology);
  const auto within_water = [&](const auto& term) {
    const int molecule = waters.of_atom[term.atoms[0]];
    return molecule >= 0 && std::ranges::all_of(term.atoms, [&](int atom) { return waters.of_atom[atom] == molecule; });
  };
  std::erase_if(topology.bonds, within_water);
  std::erase_if(topology.angles, within_water);
  std::erase_if(topology.constraints, within_water);
  for (const auto& [atoms, lengths] : waters.molecules) {
    if (lengths[2] == 0)
      throw InvalidInput{"the water of atom " + std::to_string(atoms[0]) + " has neither an angle nor an H-H bond"};
    topology.constraints.push_back({{atoms[0], atoms[1]}, lengths[0]});
    topology.constraints.push_back({{atoms[0], atoms[2]}, lengths[1]});
    topology.constraints.push_back({{atoms[1], atoms[2]}, lengths[2]});
  }
}

void fix_bonds_to_hydrogen(Topology& topology) {
  const auto is_hydrogen = [&](int atom) { return topology.atomic_numbers[atom] == 1; };
  const auto has_hydrogen = [&](const Bond& bond) { return std::ranges::any_of(bond.atoms, is_hydrogen); };
  for (const Bond& bond : topology.bonds) {
    if (!has_hydrogen(bond)) continue;
    const auto [first, second] = bond.atoms;
    topology.constraints.push_back({is_hydrogen(first) ? std::array{second, first} : bond.atoms, bond.length});
  }
  std::erase_if(topology.bonds, has_hydrogen);
}

}  // namespace

void constrain(Topology& topology, Constraints which) {
  topology.validate();
  if (which == Constraints::none) return;
  Topology constrained = topology;
  try {
    make_water_rigid(constrained);
    if (which == Constraints::hydrogen_bonds) fix_bonds_to_hydrogen(constrained);
    constrained.validate();
  } catch (const InvalidInput& error) {
    const std::string what = which == Constraints::water ? "water" : "the bonds to hydrogen";
    throw InvalidInput{"cannot constrain " + what + ": " + error.what()};
  }
  topology = std::move(constrained);
}

void repartition_hydrogen_mass(Topology& topology, double hydrogen_mass) {
  topology.validate();
  if (!std::isfinite(hydrogen_mass) || hydrogen_mass <= 0)
    throw InvalidInput{"the hydrogen mass must be positive and finite"};
  const detail::Waters waters = detail::find_waters(topology);
  std::vector<double> masses = topology.masses;
  detail::for_each_link(topology, [&](int atom, int partner, double) {
    if (topology.atomic_numbers[atom] != 1 || topology.atomic_numbers[partner] == 1 || waters.of_atom[atom] >= 0)
      return;
    masses[partner] -= hydrogen_mass - masses[atom];
    masses[atom] = hydrogen_mass;
  });
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (masses[atom] <= 0 && topology.masses[atom] > 0)
      throw InvalidInput{"the hydrogen mass is too large: it leaves atom " + std::to_string(atom) + " without mass"};
  }
  topology.masses = std::move(masses);
}

}  // namespace lanewise
