/// @file
/// The Lennard-Jones potential: its parameters and long-range corrections.
#pragma once

#include <span>
#include <vector>

#include <lanewise/Neighbors/cell.hpp>

namespace lanewise {

/// How the potential u(r) ends at the cutoff rc.
enum class CutoffForm {
  truncated,      ///< u(r)
  shifted,        ///< u(r) - u(rc)
  force_shifted,  ///< u(r) - u(rc) - (r - rc) u'(rc)
};

/// How unlike species combine. Both rules take the geometric mean of epsilon.
enum class MixingRule {
  lorentz_berthelot,  ///< the arithmetic mean of sigma
  geometric,          ///< the geometric mean of sigma
};

/// u(r) = 4 epsilon ((sigma / r)^12 - (sigma / r)^6).
struct LennardJonesParameters {
  double sigma = 1;
  double epsilon = 1;
};

/// Parameters for one pair of species, in place of the mixing rule.
struct LennardJonesPair {
  int first = 0;
  int second = 0;
  LennardJonesParameters parameters;
};

/// The most species in a potential.
inline constexpr int max_species = 256;

/// A Lennard-Jones force field. Atom types index `species`.
struct LennardJones {
  std::vector<LennardJonesParameters> species;
  double cutoff = 0;
  CutoffForm form = CutoffForm::shifted;
  MixingRule mixing = MixingRule::lorentz_berthelot;
  std::vector<LennardJonesPair> pairs = {};

  /// The parameters between two species.
  [[nodiscard]] LennardJonesParameters between(int first, int second) const;

  /// The same for all pairs of species, row after row.
  [[nodiscard]] std::vector<LennardJonesParameters> table() const;

  /// @throws InvalidInput naming the first value that is out of range.
  void validate() const;
};

/// What the pairs beyond the cutoff would add in a uniform fluid.
struct TailCorrection {
  double energy = 0;
  double virial = 0;  ///< the sum of r.F; the pressure gains virial / 3V
};

/// The correction for the plain potential beyond the cutoff, whatever its form. Zero unless all axes are periodic.
TailCorrection tail_correction(const LennardJones& potential, std::span<const int> types, const Cell& cell);

}  // namespace lanewise
