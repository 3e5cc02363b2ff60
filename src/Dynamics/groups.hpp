/// @file
/// The atoms that constraints or a virtual site tie together. One thread moves a whole group.
#pragma once

#include <vector>

#include <lanewise/Accelerator/vec3.hpp>
#include <lanewise/Dynamics/integrator.hpp>
#include <lanewise/Forces/topology.hpp>

namespace lanewise::detail {

/// What groups of one kind have in common. Link l joins the first atom to atom l + 1, except that the third link of
/// three atoms closes their triangle.
struct GroupShape {
  static constexpr int most_atoms = 5;

  int atoms;
  int links;
  double site_weight;
  double length_squares[most_atoms - 1];
  Inertia inertias[most_atoms];
  double mobilities[most_atoms];  ///< in inverse proportion to the masses
};

struct Group {
  static constexpr int gap = -1;  ///< the shape of a group that only fills up a warp

  int shape;
  int site;  ///< -1 without a virtual site
  int atoms[GroupShape::most_atoms];
};

/// Groups of one size follow each other.
struct Groups {
  std::vector<Group> groups;
  std::vector<GroupShape> shapes;
};

/// The shapes have their masses in `inertias[].mass`, and nothing else there. The topology must be valid.
Groups find_groups(const Topology& topology);

/// The groups with gaps between their sizes, so that the lanes of a warp take one path.
std::vector<Group> in_whole_warps(const Groups& all, int lanes);

/// The constraints of a group at one set of positions, by matrix SHAKE (Kraeutler, van Gunsteren and Huenenberger,
/// J. Comput. Chem. 22, 501).
template <int Atoms, int Links>
class GroupLinks {
 public:
  using Vectors = Vec3d[Atoms];

  LANEWISE_HOST_DEVICE GroupLinks(const double* mobilities, const Vectors& positions) {
    LANEWISE_UNROLL_ANYWHERE
    for (int atom = 0; atom < Atoms; ++atom) mobilities_[atom] = mobilities[atom];
    for_each_link([&](int link) { links_[link] = across(link, positions); });
  }

  /// Removes what would change the links' lengths from velocities or accelerations.
  LANEWISE_HOST_DEVICE void project(Vectors& rates) const {
    Matrix inverse;
    invert(links_, inverse);
    double excess[slots];
    for_each_link([&](int link) { excess[link] = dot(links_[link], across(link, rates)); });
    correct(inverse, excess, rates);
  }

  /// Corrects the atoms' `moves` along the present links, so that those end with their lengths. Returns whether it
  /// could.
  LANEWISE_HOST_DEVICE bool constrain(const double* length_squares, Vectors& moves) const {
    constexpr int most_rounds = 100;
    constexpr double tolerance = 1e-11;
    Vec3d moved[slots];
    Matrix inverse;
    LANEWISE_NO_UNROLL
    for (int round = 0; round < most_rounds; ++round) {
      double excess[slots];
      bool met = true;
      for_each_link([&](int link) {
        moved[link] = links_[link] + across(link, moves);
        excess[link] = (dot(moved[link], moved[link]) - length_squares[link]) / 2;
        met &= std::abs(excess[link]) <= tolerance * length_squares[link];
      });
      if (met) return true;
      // The matrix changes little once the first correction is made.
      if (round < 2 || round % 4 == 0) invert(moved, inverse);
      correct(inverse, excess, moves);
    }
    return false;
  }

 private:
  static constexpr int slots = Links > 0 ? Links : 1;
  using Matrix = double[slots][slots];

  template <class Visit>
  LANEWISE_HOST_DEVICE static void for_each_link(Visit visit) {
    LANEWISE_UNROLL_ANYWHERE
    for (int link = 0; link < Links; ++link) visit(link);
  }

  LANEWISE_HOST_DEVICE static constexpr int tail(int link) { return link + 1 < Atoms ? 0 : 1; }
  LANEWISE_HOST_DEVICE static constexpr int head(int link) { return link + 1 < Atoms ? link + 1 : Atoms - 1; }
  LANEWISE_HOST_DEVICE static Vec3d across(int link, const Vectors& vectors) {
    return vectors[head(link)] - vectors[tail(link)];
  }

  /// How much a push along the link `pushed` lengthens another.
  [[nodiscard]] LANEWISE_HOST_DEVICE double coupling(int link, int pushed) const {
    if (link == pushed) return mobilities_[head(link)] + mobilities_[tail(link)];
    if (head(link) == head(pushed)) return mobilities_[head(link)];
    if (tail(link) == tail(pushed)) return mobilities_[tail(link)];
    return -mobilities_[head(link) == tail(pushed) ? head(link) : tail(link)];
  }

  /// Inverts the response of `directions[link] . link` to the pushes, by Gauss and Jordan.
  LANEWISE_HOST_DEVICE void invert(const Vec3d (&directions)[slots], Matrix& matrix) const {
    for_each_link([&](int link) {
      for_each_link(
          [&](int pushed) { matrix[link][pushed] = coupling(link, pushed) * dot(directions[link], links_[pushed]); });
    });
    for_each_link([&](int pivot) {
      const double scale = 1 / matrix[pivot][pivot];
      for_each_link(
          [&](int column) { matrix[pivot][column] = column == pivot ? scale : scale * matrix[pivot][column]; });
      for_each_link([&](int row) {
        if (row == pivot) return;
        const double factor = matrix[row][pivot];
        for_each_link([&](int column) {
          matrix[row][column] = (column == pivot ? 0 : matrix[row][column]) - factor * matrix[pivot][column];
        });
      });
    });
  }

  LANEWISE_HOST_DEVICE void correct(const Matrix& inverse, const double (&excess)[slots], Vectors& vectors) const {
    for_each_link([&](int link) {
      double push = 0;
      for_each_link([&](int other) { push += inverse[link][other] * excess[other]; });
      vectors[head(link)] -= push * mobilities_[head(link)] * links_[link];
      vectors[tail(link)] += push * mobilities_[tail(link)] * links_[link];
    });
  }

  double mobilities_[Atoms];
  Vec3d links_[slots] = {};
};

/// A group's size as a type.
template <int Atoms, int Links>
struct GroupSize {
  static constexpr int atoms = Atoms;
  using Constraints = GroupLinks<Atoms, Links>;

  template <class Visit>
  LANEWISE_HOST_DEVICE static void for_each_atom(Visit visit) {
    LANEWISE_UNROLL_ANYWHERE
    for (int member = 0; member < Atoms; ++member) visit(member);
  }
};

/// Calls `visit(GroupSize)`.
template <class Visit>
LANEWISE_HOST_DEVICE void visit_size(const GroupShape& shape, Visit visit) {
  if (shape.atoms == 1) return visit(GroupSize<1, 0>{});
  if (shape.atoms == 2) return visit(GroupSize<2, 1>{});
  if (shape.atoms == 4) return visit(GroupSize<4, 3>{});
  if (shape.atoms == 5) return visit(GroupSize<5, 4>{});
  if (shape.links == 3) return visit(GroupSize<3, 3>{});
  shape.links == 2 ? visit(GroupSize<3, 2>{}) : visit(GroupSize<3, 0>{});
}

/// Where a virtual site lies, from the positions of its parents.
LANEWISE_HOST_DEVICE Vec3d site_between(const Vec3d* parents, double weight) {
  return parents[0] + weight * ((parents[1] - parents[0]) + (parents[2] - parents[0]));
}

}  // namespace lanewise::detail
