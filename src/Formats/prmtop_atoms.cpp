#include <algorithm>
#include <cmath>

#include <lanewise/Forces/topology_waters.hpp>
#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/prmtop_atoms.hpp>

namespace lanewise::formats {
namespace {

/// The first letter of a name such as CA or 1HB.
std::string_view initial(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of("0123456789"), name.size()), 1);
}

/// Repartitioning can make a methyl carbon lighter than its hydrogens, so above deuterium's mass the name decides.
bool is_hydrogen(std::string_view name, double mass, bool bonded) {
  constexpr double deuterium = 2.1;
  constexpr double heaviest = 6;
  const std::string letter = lower_case(initial(name));
  return mass < deuterium || (mass < heaviest && bonded && (letter == "h" || letter == "d"));
}

[[noreturn]] void refuse_extra_point(const Prmtop& prmtop, int atom, std::string_view cause) {
  refuse("atom {} ({} in {}) is an extra point, and {}", atom, excerpt(prmtop.atom_names[atom]),
         excerpt(prmtop.residue_names[prmtop.residues[atom]]), cause);
}

}  // namespace

void infer_elements(Prmtop& prmtop) {
  Topology& topology = prmtop.topology;
  std::vector<int>& numbers = topology.atomic_numbers;
  const auto is_unknown = [&](int atom) { return numbers[atom] == 0 && topology.masses[atom] > 0; };
  std::vector<bool> bonded(numbers.size());
  detail::for_each_link(topology, [&](int atom, int, double) { bonded[atom] = true; });
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (is_unknown(atom) && is_hydrogen(prmtop.atom_names[atom], topology.masses[atom], bonded[atom]))
      numbers[atom] = 1;
  }

  const double hydrogen = standard_mass("H");
  std::vector<double> natural_masses = topology.masses;
  detail::for_each_link(topology, [&](int atom, int partner, double) {
    if (numbers[partner] == 1) natural_masses[atom] += topology.masses[partner] - hydrogen;
  });
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (!is_unknown(atom)) continue;
    const std::string_view letter = initial(prmtop.atom_names[atom]);
    const bool as_named = std::abs(standard_mass(letter) - topology.masses[atom]) < 0.1;
    numbers[atom] = as_named ? atomic_number(letter) : nearest_element(natural_masses[atom]);
  }
}

void place_extra_points(Prmtop& prmtop) {
  constexpr std::string_view only_water = "only those of 4-site water are supported";
  Topology& topology = prmtop.topology;
  const detail::Waters waters = detail::find_waters(topology);
  std::vector<bool> has_site(topology.masses.size());
  for (const Bond& bond : topology.bonds) {
    auto [oxygen, site] = bond.atoms;
    if (topology.masses[oxygen] == 0) std::swap(oxygen, site);
    if (topology.masses[site] != 0) continue;
    if (waters.of_atom[oxygen] < 0) refuse_extra_point(prmtop, site, only_water);
    const auto& [parents, lengths] = waters.molecules[waters.of_atom[oxygen]];
    if (oxygen != parents[0]) continue;
    if (has_site[oxygen]) refuse_extra_point(prmtop, site, "5-site water is not supported");
    const double height = std::sqrt(lengths[0] * lengths[0] - lengths[2] * lengths[2] / 4);
    if (lengths[0] != lengths[1] || lengths[2] == 0 || !(height > 0))
      refuse_extra_point(prmtop, site, "its water is not a triangle with two equal O-H bonds");
    topology.virtual_sites.push_back({site, parents, bond.length / (2 * height)});
    has_site[oxygen] = has_site[site] = true;
  }
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (topology.masses[atom] == 0 && !has_site[atom]) refuse_extra_point(prmtop, atom, only_water);
  }
}

}  // namespace lanewise::formats
