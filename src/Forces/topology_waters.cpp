#include <algorithm>
#include <cmath>

#include <lanewise/Forces/topology_waters.hpp>

namespace lanewise::detail {
namespace {

/// The atoms that one atom is joined to, as far as water needs them.
struct Partners {
  int count = 0;
  std::array<int, 2> atoms{-1, -1};
  std::array<double, 2> lengths{};

  [[nodiscard]] bool only(int first, int second) const {
    return count <= 2 &&
           std::ranges::all_of(atoms, [&](int atom) { return atom < 0 || atom == first || atom == second; });
  }
  [[nodiscard]] double length_to(int atom) const {
    return atoms[0] == atom ? lengths[0] : (atoms[1] == atom ? lengths[1] : 0);
  }
};

}  // namespace

Waters find_waters(const Topology& topology) {
  std::vector<Partners> partners(topology.masses.size());
  for_each_link(topology, [&](int atom, int partner, double length) {
    Partners& own = partners[atom];
    if (own.atoms[0] == partner || own.atoms[1] == partner) return;
    if (own.count < 2) {
      own.atoms[own.count] = partner;
      own.lengths[own.count] = length;
    }
    ++own.count;
  });

  Waters waters{.of_atom = std::vector<int>(partners.size(), -1)};
  for (int oxygen = 0; oxygen < topology.atoms(); ++oxygen) {
    const Partners& own = partners[oxygen];
    if (topology.atomic_numbers[oxygen] != 8 || own.count != 2) continue;
    const auto [first, second] = std::minmax(own.atoms[0], own.atoms[1]);
    if (topology.atomic_numbers[first] != 1 || topology.atomic_numbers[second] != 1) continue;
    if (!partners[first].only(oxygen, second) || !partners[second].only(oxygen, first)) continue;
    for (const int atom : {oxygen, first, second}) waters.of_atom[atom] = static_cast<int>(waters.molecules.size());
    waters.molecules.push_back(
        {{oxygen, first, second}, {own.length_to(first), own.length_to(second), partners[first].length_to(second)}});
  }
  for (const Angle& angle : topology.angles) {
    const int molecule = waters.of_atom[angle.atoms[1]];
    if (molecule < 0) continue;
    auto& [atoms, lengths] = waters.molecules[molecule];
    if (lengths[2] > 0 || angle.atoms[1] != atoms[0] || !std::ranges::is_permutation(angle.atoms, atoms)) continue;
    lengths[2] = std::hypot(lengths[0] - lengths[1] * std::cos(angle.angle), lengths[1] * std::sin(angle.angle));
  }
  for (const VirtualSite& site : topology.virtual_sites) waters.of_atom[site.site] = waters.of_atom[site.parents[0]];
  return waters;
}

}  // namespace lanewise::detail
