#include <cmath>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/device.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Dynamics/molecules.hpp>

namespace lanewise::detail {
namespace {

constexpr double equal_mobilities[GroupShape::most_atoms] = {1, 1, 1, 1, 1};

/// Calls `visit(size, group, shape, constraints, vectors)` with each group's part of `all`.
template <class Visit>
void for_each_group(const Groups& groups, const std::vector<Vec3d>& positions, const std::vector<Vec3d>& all,
                    Visit visit) {
  in_host_ranges(std::ssize(groups.groups), [&](std::int64_t begin, std::int64_t end) {
    for (const Group& group : std::span{groups.groups}.subspan(begin, end - begin)) {
      visit_size(groups.shapes[group.shape], [&]<class Size>(Size size) {
        Vec3d own[Size::atoms];
        Vec3d vectors[Size::atoms];
        Size::for_each_atom([&](int member) {
          own[member] = positions[group.atoms[member]];
          vectors[member] = all[group.atoms[member]];
        });
        visit(size, group, groups.shapes[group.shape], typename Size::Constraints{equal_mobilities, own}, vectors);
      });
    }
  });
}

}  // namespace

void in_host_ranges(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body) {
  static const int threads = find_device(Platform::cpu).multiprocessors;
  parallel_ranges(threads, count, host_grain, body);
}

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

int move_within_constraints(const Groups& groups, std::vector<Vec3d>& positions, const std::vector<Vec3d>& moves) {
  int failed = -1;
  for_each_group(groups, positions, moves,
                 [&](auto size, const Group& group, const GroupShape& shape, const auto& constraints, auto& own) {
                   if (!constraints.constrain(shape.length_squares, own)) atomic_max(&failed, group.atoms[0]);
                   size.for_each_atom([&](int member) { positions[group.atoms[member]] += own[member]; });
                   if (group.site < 0) return;
                   const Vec3d parents[] = {positions[group.atoms[0]], positions[group.atoms[1]],
                                            positions[group.atoms[2]]};
                   positions[group.site] = site_between(parents, shape.site_weight);
                 });
  return failed;
}

void project_forces(const Groups& groups, const std::vector<Vec3d>& positions, std::vector<Vec3d>& forces) {
  for_each_group(groups, positions, forces,
                 [&](auto size, const Group& group, const GroupShape& /*shape*/, const auto& constraints, auto& own) {
                   constraints.project(own);
                   size.for_each_atom([&](int member) { forces[group.atoms[member]] = own[member]; });
                 });
}

}  // namespace lanewise::detail
