#include <algorithm>
#include <cmath>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/topology.hpp>

namespace lanewise {
namespace {

using Pair = std::array<int, 2>;

constexpr int max_periodicity = 100;
constexpr int min_cmap_size = 4;
constexpr int max_star_arms = 4;

template <class... Values>
bool finite(Values... values) {
  return (std::isfinite(values) && ...);
}

/// Names an item of a topology if a check of it fails.
struct Item {
  const char* kind;
  std::size_t index;

  void require(bool holds, const char* fault) const {
    if (!holds) throw InvalidInput{std::string{kind} + " " + std::to_string(index) + " " + fault};
  }

  template <std::size_t Count>
  void require_atoms(const std::array<int, Count>& atoms, const Topology& topology) const {
    for (const int atom : atoms) {
      require(atom >= 0 && atom < topology.atoms(), "has an atom that is out of range");
      require(std::ranges::count(atoms, atom) == 1, "has the same atom twice");
    }
  }
};

/// Checks the atoms of each term, and that `usable` holds for it.
template <class Term, class Usable>
void check_terms(const Topology& topology, const std::vector<Term>& terms, const char* kind, Usable usable) {
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const Item item{kind, index};
    item.require_atoms(terms[index].atoms, topology);
    item.require(usable(terms[index]), "has a parameter that is out of range or not finite");
  }
}

void check_sizes(const Topology& topology) {
  const auto require_count = [](std::size_t count, int most, const std::string& what) {
    if (count == 0 || count > static_cast<std::size_t>(most))
      throw InvalidInput{"a topology has 1 to " + std::to_string(most) + " " + what + ", not " + std::to_string(count)};
  };
  const std::size_t atoms = topology.masses.size();
  require_count(atoms, max_topology_atoms, "atoms");
  require_count(std::max(topology.type_count, 0), max_atom_types, "Lennard-Jones types");
  if (topology.charges.size() != atoms || topology.atomic_numbers.size() != atoms || topology.types.size() != atoms)
    throw InvalidInput{"a topology needs a charge, an atomic number and a type for each mass"};
  if (std::ssize(topology.lennard_jones) != topology.type_count * topology.type_count)
    throw InvalidInput{"a topology needs Lennard-Jones coefficients for each pair of types"};
}

void check_lennard_jones(const Topology& topology) {
  const std::size_t types = topology.type_count;
  for (std::size_t entry = 0; entry < types * types; ++entry) {
    const PairCoefficients pair = topology.lennard_jones[entry];
    const PairCoefficients mirror = topology.lennard_jones[entry % types * types + entry / types];
    const Item item{"Lennard-Jones type", entry / types};
    item.require(finite(pair.repulsion, pair.attraction), "has a coefficient that is not finite");
    item.require(pair.repulsion == mirror.repulsion && pair.attraction == mirror.attraction,
                 "has coefficients that are not symmetric");
  }
}

void check_atoms_and_sites(const Topology& topology) {
  enum class Role : char { none, site, parent };
  std::vector<Role> roles(topology.masses.size());
  for (std::size_t index = 0; index < topology.virtual_sites.size(); ++index) {
    const auto& [site, parents, weight] = topology.virtual_sites[index];
    const Item item{"virtual site", index};
    const std::array atoms{site, parents[0], parents[1], parents[2]};
    item.require_atoms(atoms, topology);
    item.require(finite(weight), "has a weight that is not finite");
    for (const int atom : atoms) {
      item.require(roles[atom] == Role::none, "shares an atom with another");
      roles[atom] = atom == site ? Role::site : Role::parent;
    }
  }
  for (std::size_t atom = 0; atom < roles.size(); ++atom) {
    const Item item{"atom", atom};
    const double mass = topology.masses[atom];
    if (roles[atom] == Role::site) {
      item.require(mass == 0, "is a virtual site and has a mass");
    } else {
      item.require(finite(mass) && mass > 0, "needs a positive, finite mass");
    }
    item.require(finite(topology.charges[atom]), "has a charge that is not finite");
    item.require(topology.atomic_numbers[atom] >= 0, "has a negative atomic number");
    item.require(topology.types[atom] >= 0 && topology.types[atom] < topology.type_count,
                 "has a type that is out of range");
  }
}

void check_cmaps(const Topology& topology) {
  for (std::size_t index = 0; index < topology.cmap_grids.size(); ++index) {
    const auto& [size, energies] = topology.cmap_grids[index];
    const Item item{"CMAP grid", index};
    item.require(size >= min_cmap_size, "has fewer than 4 points along an angle");
    item.require(std::ssize(energies) == std::ptrdiff_t{size} * size, "needs an energy for each point");
    item.require(std::ranges::all_of(energies, finite<double>), "has an energy that is not finite");
  }
  check_terms(topology, topology.cmaps, "CMAP term",
              [&](const Cmap& cmap) { return cmap.grid >= 0 && cmap.grid < std::ssize(topology.cmap_grids); });
}

void check_exclusions(const Topology& topology) {
  std::vector<Pair> sorted;
  sorted.reserve(topology.exclusions.size());
  for (const Pair pair : topology.exclusions) {
    Item{"exclusion", sorted.size()}.require_atoms(pair, topology);
    sorted.push_back(ordered(pair));
  }
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InvalidInput{"atoms " + std::to_string((*twice)[0]) + " and " + std::to_string((*twice)[1]) +
                       " are excluded twice"};
  }
  for (std::size_t index = 0; index < topology.scaled_pairs.size(); ++index) {
    Item{"1-4 pair", index}.require(std::ranges::binary_search(sorted, ordered(topology.scaled_pairs[index].atoms)),
                                    "is not among the exclusions");
  }
}

/// The constraints of one atom.
struct Arms {
  int count = 0;
  std::array<int, max_star_arms> ends{};
  std::array<double, max_star_arms> lengths{};

  /// 0 if there is no constraint to that atom.
  [[nodiscard]] double length_to(int atom) const {
    for (int arm = 0; arm < count; ++arm) {
      if (ends[arm] == atom) return lengths[arm];
    }
    return 0;
  }
};

void check_constraint_shapes(const Topology& topology) {
  if (topology.constraints.empty()) return;
  std::vector<Arms> arms(topology.masses.size());
  for (const auto& [atoms, length] : topology.constraints) {
    for (int end = 0; end < 2; ++end) {
      const Item item{"atom", static_cast<std::size_t>(atoms[end])};
      Arms& own = arms[atoms[end]];
      item.require(topology.masses[atoms[end]] > 0, "is a virtual site and is constrained");
      item.require(own.length_to(atoms[1 - end]) == 0, "is constrained twice to the same atom");
      item.require(own.count < max_star_arms, "has more than four constraints");
      own.ends[own.count] = atoms[1 - end];
      own.lengths[own.count++] = length;
    }
  }
  for (const auto& [atoms, length] : topology.constraints) {
    const Arms& first = arms[atoms[0]];
    const Arms& second = arms[atoms[1]];
    if (first.count == 1 || second.count == 1) continue;
    const int third = first.ends[first.ends[0] == atoms[1] ? 1 : 0];
    const Item item{"atom", static_cast<std::size_t>(atoms[0])};
    item.require(first.count == 2 && second.count == 2 && second.length_to(third) > 0,
                 "is in a chain of constraints: they must form a triangle, or a star around one atom");
    item.require(length < first.length_to(third) + second.length_to(third),
                 "is in a triangle of constraints whose sides do not meet");
  }
  for (std::size_t index = 0; index < topology.virtual_sites.size(); ++index) {
    const auto [a, b, c] = topology.virtual_sites[index].parents;
    const bool rigid = arms[a].length_to(b) > 0 && arms[b].length_to(c) > 0 && arms[c].length_to(a) > 0;
    Item{"virtual site", index}.require(rigid || arms[a].count + arms[b].count + arms[c].count == 0,
                                        "has parents that are neither a rigid triangle nor free");
  }
}

}  // namespace

void Topology::validate() const {
  check_sizes(*this);
  check_lennard_jones(*this);
  check_atoms_and_sites(*this);
  check_terms(*this, bonds, "bond",
              [](const Bond& bond) { return finite(bond.stiffness, bond.length) && bond.length >= 0; });
  check_terms(*this, angles, "angle", [](const Angle& angle) { return finite(angle.stiffness, angle.angle); });
  check_terms(*this, dihedrals, "dihedral", [](const Dihedral& term) {
    return finite(term.barrier, term.phase) && term.periodicity >= 0 && term.periodicity <= max_periodicity;
  });
  check_cmaps(*this);
  check_terms(*this, scaled_pairs, "1-4 pair",
              [](const ScaledPair& pair) { return finite(pair.coulomb_scale, pair.lj_scale); });
  check_exclusions(*this);
  check_terms(*this, constraints, "constraint",
              [](const Constraint& constraint) { return finite(constraint.length) && constraint.length > 0; });
  check_constraint_shapes(*this);
}

}  // namespace lanewise
