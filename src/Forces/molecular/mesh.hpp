/// @file
/// The smooth part of the Coulomb sum, by smooth particle-mesh Ewald (Essmann and others, J. Chem. Phys. 103, 8577).
#pragma once

#include <optional>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Forces/molecular/atoms.hpp>
#include <lanewise/Forces/molecular/ewald.hpp>

namespace lanewise::detail {

/// What the kernels know of the cell. It lies in device memory, so that a graph follows a barostat.
template <class Real>
struct MeshFrame {
  Mat3<Real> reciprocal;  ///< rows: a position's product with each is its fraction of an axis of the mesh
  double volume;
};

template <class Real>
struct MeshJob {
  /// Charges are spread in fixed point.
  using Charge = std::conditional_t<sizeof(Real) == 4, unsigned, FixedWord>;
  static constexpr Real charge_scale = sizeof(Real) == 4 ? 1LL << 25 : 1LL << 52;

  MolecularAtoms atoms;
  int order;
  double splitting;
  Vec3i size;
  int row;  ///< the padded length of the last axis
  const MeshFrame<Real>* frame;
  const double* moduli;  ///< of the splines' transforms, squared, for one axis after the other
  Real* influence;       ///< for each wave
  Charge* charges;       ///< zero between evaluations
  Real* values;          ///< the charges, their transform, and then the potential

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t reals() const { return std::int64_t{size.x} * size.y * row; }
};

template <Platform P, class Real>
struct MeshKernels {
  static void tabulate_influence(Stream& stream, const MeshJob<Real>& job);
  static void spread(Stream& stream, const MeshJob<Real>& job);
  static void convolve(Stream& stream, const MeshJob<Real>& job, TotalSums* sums);
  static void gather(Stream& stream, const MeshJob<Real>& job);
};

template <class Real>
class Mesh {
 public:
  Mesh(Stream stream, const MolecularAtoms& atoms, const EwaldSettings& settings, const Cell& cell);

  /// Waits until the mesh has followed the cell.
  void set_cell(const Cell& cell);

  /// Queues adding the forces, and with `sums`, the energy.
  void add_terms(TotalSums* sums);

 private:
  template <class Visitor>
  void with_kernels(Visitor visitor);

  Stream stream_;
  Buffer<MeshFrame<Real>> frame_;
  Buffer<double> moduli_;
  Buffer<Real> influence_;
  Buffer<typename MeshJob<Real>::Charge> charges_;
  Buffer<Real> values_;
  RealFft fft_;
  MeshJob<Real> job_;
};

/// The weights of the `Order` mesh points from the one below a position on, and their slopes.
template <class Real, int Order>
struct Spline {
  Real weights[Order];
  Real slopes[Order];

  /// `past` is how far the position lies past its point, from 0 to 1.
  LANEWISE_HOST_DEVICE static Spline at(Real past) {
    Spline spline{{1}, {}};
    LANEWISE_UNROLL_ANYWHERE
    for (int order = 2; order <= Order; ++order) {
      Real before = 0;
      LANEWISE_UNROLL_ANYWHERE
      for (int i = 0; i < Order; ++i) {
        if (i >= order) continue;
        const Real own = spline.weights[i];
        spline.slopes[i] = before - own;
        const Real of_before = i > 0 ? (past + static_cast<Real>(order - 1 - i)) * before : 0;
        const Real of_own = i < order - 1 ? (static_cast<Real>(i + 1) - past) * own : 0;
        spline.weights[i] = (i == 0 ? of_own : (i == order - 1 ? of_before : of_before + of_own)) *
                            (Real{1} / static_cast<Real>(order - 1));
        before = own;
      }
    }
    return spline;
  }
};

}  // namespace lanewise::detail
