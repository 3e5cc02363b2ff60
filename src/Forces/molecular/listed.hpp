/// @file
/// The terms that a topology lists: bonded terms, scaled and excluded pairs, and restraints.
#pragma once

#include <lanewise/Forces/force_field.hpp>
#include <lanewise/Forces/molecular/cmap.hpp>
#include <lanewise/Forces/molecular/direct.hpp>

namespace lanewise::detail {

/// A Cmap with its grid looked up.
struct CmapTerm {
  std::array<int, 5> atoms;
  int size;
  const CmapKnot* knots;
};

/// The mesh counts every pair, so it has to be taken off those that are excluded.
struct ExcludedTerm {
  std::array<int, 2> atoms;
  double charges;  ///< their product times Coulomb's constant
};

struct ScaledTerm {
  std::array<int, 2> atoms;
  double charges;
  ForceCoefficients<double> lj;
};

template <class Term>
struct TermArray {
  const Term* terms = nullptr;
  int count = 0;
};

struct ListedJob {
  MolecularAtoms atoms;
  double splitting;
  TermArray<CmapTerm> cmaps;
  TermArray<Dihedral> dihedrals;
  TermArray<Angle> angles;
  TermArray<Bond> bonds;
  TermArray<ScaledTerm> scaled;
  TermArray<Restraint> restraints;
  TermArray<ExcludedTerm> excluded;

  [[nodiscard]] std::int64_t count() const {
    return std::int64_t{cmaps.count} + dihedrals.count + angles.count + bonds.count + scaled.count + restraints.count +
           excluded.count;
  }
};

/// The atoms in the order of the list, which has been sorted.
struct SiteJob {
  MolecularAtoms atoms;
  const ClusterFrame* frame;
  const int* order;
  const double* charges;
  const std::uint8_t* types;
  bool periodic;
};

template <Platform P>
struct ListedKernels {
  /// Queues adding the forces, and with `sums`, the energies.
  static void add_terms(Stream& stream, const ListedJob& job, TotalSums* sums);
  /// Gives each atom its site, and notes its position as that of the build.
  static void place_sites(Stream& stream, const SiteJob& job);
  /// Moves the sites to positions that have been set from outside.
  static void follow_positions(Stream& stream, const MolecularAtoms& atoms);
};

}  // namespace lanewise::detail
