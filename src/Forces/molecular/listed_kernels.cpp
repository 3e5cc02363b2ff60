#include <lanewise/Forces/molecular/listed.hpp>

namespace lanewise::detail {
namespace {

/// The angle between the planes of four atoms, and its gradient (Blondel and Karplus, J. Comput. Chem. 17, 1132).
template <class Real>
struct Torsion {
  Real angle;
  Vec3<Real> gradients[4];

  /// From the three bonds, in order.
  LANEWISE_HOST_DEVICE static Torsion of(Vec3<Real> first, Vec3<Real> middle, Vec3<Real> last) {
    const Vec3<Real> near = cross(first, middle);
    const Vec3<Real> far = cross(middle, last);
    const Real middle_square = dot(middle, middle);
    const Real span = std::sqrt(middle_square);
    const Real angle = std::atan2(span * dot(first, far), dot(near, far));
    constexpr auto least = static_cast<Real>(1e-24);
    if (!(dot(near, near) > least && dot(far, far) > least)) return {angle, {}};  // three atoms in a line
    const Vec3<Real> start = -span / dot(near, near) * near;
    const Vec3<Real> end = span / dot(far, far) * far;
    const Vec3<Real> lever = dot(last, middle) / middle_square * end - dot(first, middle) / middle_square * start;
    return {angle, {start, lever - start, Real{-1} * (lever + end), end}};
  }
};

/// A thread for each term. Differences of positions are taken in float64, and the rest is done in `Real`.
template <class Real>
struct AddListedTerms : ListedJob {
  static constexpr int cpu_grain = 512;
  using Vector = Vec3<Real>;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index, Totals& totals) const {
    const auto serves = [&](const auto& array) {
      if (index < array.count) add(array.terms[index], totals);
      index -= array.count;
      return index < 0;
    };
    static_cast<void>(serves(cmaps) || serves(dihedrals) || serves(angles) || serves(bonds) || serves(scaled) ||
                      serves(restraints) || serves(excluded));
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE Vector between(int from, int to) const {
    return (atoms.positions[to] - atoms.positions[from]).template as<Real>();
  }

  LANEWISE_HOST_DEVICE void push(int atom, Vector force) const {
    atoms.forces.add(atoms.placements[atom].sorted, force);
  }

  /// `term(square distance)` gives -u'(r) / r.
  template <class Term>
  LANEWISE_HOST_DEVICE void add_radial(const std::array<int, 2>& pair, Totals& totals, Term term) const {
    const Vector apart = between(pair[0], pair[1]);
    const Real scale = term(dot(apart, apart));
    push(pair[0], -scale * apart);
    push(pair[1], scale * apart);
    totals.of[virial_total] += scale * dot(apart, apart);
  }

  LANEWISE_HOST_DEVICE void add(const Bond& bond, Totals& totals) const {
    add_radial(bond.atoms, totals, [&](Real square) {
      const Real distance = std::sqrt(square);
      const Real stretch = distance - static_cast<Real>(bond.length);
      const Real pull = static_cast<Real>(bond.stiffness) * stretch;
      totals.of[bond_total] += pull * stretch;
      return distance > 0 ? -2 * pull / distance : 0;
    });
  }

  LANEWISE_HOST_DEVICE void add(const ScaledTerm& term, Totals& totals) const {
    add_radial(term.atoms, totals, [&](Real square) {
      const PairEnergies<Real> found =
          pair_term<Real>(square, {static_cast<Real>(term.lj.repulsion), static_cast<Real>(term.lj.attraction)},
                          static_cast<Real>(term.charges), {});
      totals.of[lj14_total] += found.lj;
      totals.of[coulomb14_total] += found.coulomb;
      return found.force_over_distance;
    });
  }

  LANEWISE_HOST_DEVICE void add(const ExcludedTerm& term, Totals& totals) const {
    add_radial(term.atoms, totals, [&](Real square) {
      const RadialValue<Real> smooth = smooth_coulomb(static_cast<Real>(splitting), square);
      totals.of[coulomb_total] -= term.charges * smooth.energy;
      return -static_cast<Real>(term.charges) * smooth.force_over_distance;
    });
  }

  LANEWISE_HOST_DEVICE void add(const Restraint& restraint, Totals& totals) const {
    const Vec3d offset = atoms.positions[restraint.atom] - restraint.position;
    push(restraint.atom, (-2 * restraint.stiffness * offset).template as<Real>());
    totals.of[restraint_total] += restraint.stiffness * dot(offset, offset);
  }

  LANEWISE_HOST_DEVICE void add(const Angle& term, Totals& totals) const {
    const Vector first = between(term.atoms[1], term.atoms[0]);
    const Vector last = between(term.atoms[1], term.atoms[2]);
    const Vector normal = cross(first, last);
    const Real area = length(normal);
    const Real bend = std::atan2(area, dot(first, last)) - static_cast<Real>(term.angle);
    const Real torque = static_cast<Real>(term.stiffness) * bend;
    totals.of[angle_total] += torque * bend;
    if (!(area > static_cast<Real>(1e-12))) return;  // in a line, no direction is singled out
    const Vector on_first = 2 * torque / (area * dot(first, first)) * cross(normal, first);
    const Vector on_last = 2 * torque / (area * dot(last, last)) * cross(last, normal);
    push(term.atoms[0], on_first);
    push(term.atoms[1], Real{-1} * (on_first + on_last));
    push(term.atoms[2], on_last);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Torsion<Real> torsion(const int* four) const {
    return Torsion<Real>::of(between(four[0], four[1]), between(four[1], four[2]), between(four[2], four[3]));
  }

  LANEWISE_HOST_DEVICE void twist(const int* four, const Torsion<Real>& found, Real slope) const {
    LANEWISE_UNROLL
    for (int i = 0; i < 4; ++i) push(four[i], -slope * found.gradients[i]);
  }

  LANEWISE_HOST_DEVICE void add(const Dihedral& term, Totals& totals) const {
    const Torsion<Real> found = torsion(term.atoms.data());
    const Real turn = static_cast<Real>(term.periodicity) * found.angle - static_cast<Real>(term.phase);
    totals.of[dihedral_total] += term.barrier * (1 + std::cos(turn));
    twist(term.atoms.data(), found, -static_cast<Real>(term.barrier * term.periodicity) * std::sin(turn));
  }

  LANEWISE_HOST_DEVICE void add(const CmapTerm& term, Totals& totals) const {
    const Torsion<Real> phi = torsion(term.atoms.data());
    const Torsion<Real> psi = torsion(term.atoms.data() + 1);
    const CmapKnot found = interpolate(term.knots, term.size, phi.angle, psi.angle);
    totals.of[cmap_total] += found.value;
    twist(term.atoms.data(), phi, static_cast<Real>(found.by_phi));
    twist(term.atoms.data() + 1, psi, static_cast<Real>(found.by_psi));
  }
};

struct PlaceSites : SiteJob {
  LANEWISE_HOST_DEVICE void operator()(std::int64_t sorted) const {
    const int atom = order[sorted];
    const Vec3d position = atoms.positions[atom];
    const Grid& grid = frame->grid;
    const Placement placement{periodic ? grid.cell.combine(grid.locate(position).wrap.as<double>()) : Vec3d{},
                              static_cast<int>(sorted)};
    atoms.list_positions[atom] = position;
    atoms.placements[atom] = placement;
    atoms.site_types[sorted] = types[atom];
    if (atoms.is_double) {
      atoms.sites_as<double>()[sorted] = {position - placement.offset, charges[atom]};
    } else {
      atoms.sites_as<float>()[sorted] = {(position - placement.offset).as<float>(), static_cast<float>(charges[atom])};
    }
  }
};

struct FollowPositions : MolecularAtoms {
  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    move(static_cast<int>(atom), placements[atom], positions[atom]);
  }
};

}  // namespace

template <Platform P>
void ListedKernels<P>::add_terms(Stream& stream, const ListedJob& job, TotalSums* sums) {
  job.atoms.is_double ? sum_each_if_wanted<P>(stream, job.count(), AddListedTerms<double>{job}, sums)
                      : sum_each_if_wanted<P>(stream, job.count(), AddListedTerms<float>{job}, sums);
}

template <Platform P>
void ListedKernels<P>::place_sites(Stream& stream, const SiteJob& job) {
  for_each<P>(stream, job.atoms.count, PlaceSites{job});
}

template <Platform P>
void ListedKernels<P>::follow_positions(Stream& stream, const MolecularAtoms& atoms) {
  for_each<P>(stream, atoms.count, FollowPositions{atoms});
}

template struct ListedKernels<compiled_platform>;

}  // namespace lanewise::detail
