#include <cmath>

#include <lanewise/Dynamics/molecules.hpp>

namespace lanewise::detail {

Molecules::Molecules(const Topology& topology) {
  std::vector<std::vector<int>> joined(topology.atoms());
  const auto join = [&](int a, int b) {
    joined[a].push_back(b);
    joined[b].push_back(a);
  };
  for (const Bond& bond : topology.bonds) join(bond.atoms[0], bond.atoms[1]);
  for (const Constraint& constraint : topology.constraints) join(constraint.atoms[0], constraint.atoms[1]);
  for (const VirtualSite& site : topology.virtual_sites) {
    for (const int parent : site.parents) join(site.site, parent);
  }
  std::vector<bool> reached(topology.atoms());
  const auto reach = [&](int atom, int parent) {
    if (reached[atom]) return;
    reached[atom] = true;
    atoms.push_back(atom);
    parents.push_back(parent);
  };
  for (int first = 0; first < topology.atoms(); ++first) {
    if (reached[first]) continue;
    starts.push_back(static_cast<int>(atoms.size()));
    reach(first, first);
    for (std::size_t next = starts.back(); next < atoms.size(); ++next) {
      for (const int other : joined[atoms[next]]) reach(other, atoms[next]);
    }
  }
  starts.push_back(topology.atoms());
}

void Molecules::make_whole(const Cell& cell, std::vector<Vec3d>& positions) const {
  if (!cell.fully_periodic()) return;
  const Mat3<double> reciprocal = reciprocal_vectors(cell);
  const Mat3<double> vectors{cell.vectors[0], cell.vectors[1], cell.vectors[2]};
  for (std::size_t index = 0; index < atoms.size(); ++index) {
    Vec3d& position = positions[atoms[index]];
    const Vec3d apart = position - positions[parents[index]];
    const Vec3d cells = reciprocal.project(apart);
    const Vec3d shift = vectors.combine({std::round(cells.x), std::round(cells.y), std::round(cells.z)});
    if (length(apart - shift) < length(apart)) position -= shift;
  }
}

}  // namespace lanewise::detail
