#include <algorithm>
#include <map>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Dynamics/groups.hpp>

namespace lanewise::detail {
namespace {

struct Arm {
  int atom;
  double length;
};

}  // namespace

Groups find_groups(const Topology& topology) {
  std::vector<std::vector<Arm>> arms(topology.atoms());
  for (const auto& [pair, length] : topology.constraints) {
    arms[pair[0]].push_back({pair[1], length});
    arms[pair[1]].push_back({pair[0], length});
  }
  Groups found;
  std::vector<bool> taken(topology.atoms());
  std::map<std::vector<double>, int> shape_numbers;
  const auto add = [&](const std::vector<int>& members, int site, double site_weight) {
    Group group{0, site, {}};
    GroupShape shape{.atoms = static_cast<int>(members.size()), .site_weight = site_weight};
    std::vector<double> traits{site_weight, static_cast<double>(shape.atoms)};
    const auto link = [&](int from, int to) {
      for (const Arm arm : arms[from]) {
        if (arm.atom == to) shape.length_squares[shape.links++] = traits.emplace_back(arm.length * arm.length);
      }
    };
    for (int member = 0; member < shape.atoms; ++member) {
      group.atoms[member] = members[member];
      taken[members[member]] = true;
      shape.inertias[member].mass = traits.emplace_back(topology.masses[members[member]]);
      shape.mobilities[member] = 1 / shape.inertias[member].mass;
      link(members[0], members[member]);
    }
    if (shape.atoms == 3) link(members[1], members[2]);
    const auto [known, is_new] = shape_numbers.try_emplace(traits, found.shapes.size());
    if (is_new) found.shapes.push_back(shape);
    group.shape = known->second;
    found.groups.push_back(group);
  };

  for (const auto& [site, parents, weight] : topology.virtual_sites) {
    taken[site] = true;
    add({parents.begin(), parents.end()}, site, weight);
  }
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    const bool is_tip = arms[atom].size() == 1 && arms[arms[atom][0].atom].size() > 1;
    if (taken[atom] || is_tip) continue;
    std::vector<int> members{atom};
    for (const Arm arm : arms[atom]) members.push_back(arm.atom);
    add(members, -1, 0);
  }
  // The slowest go first.
  const auto size_of = [&](const Group& group) {
    return std::pair{found.shapes[group.shape].links, found.shapes[group.shape].atoms};
  };
  std::stable_sort(found.groups.begin(), found.groups.end(),
                   [&](const Group& a, const Group& b) { return size_of(a) > size_of(b); });
  return found;
}

std::vector<Group> in_whole_warps(const Groups& all, int lanes) {
  std::vector<Group> padded;
  const GroupShape* before = nullptr;
  for (const Group& group : all.groups) {
    const GroupShape& shape = all.shapes[group.shape];
    if (before != nullptr && (shape.links != before->links || shape.atoms != before->atoms))
      padded.resize(round_up<std::size_t>(padded.size(), lanes), {Group::gap, -1, {}});
    padded.push_back(group);
    before = &shape;
  }
  return padded;
}

}  // namespace lanewise::detail
