/// @file
/// All the terms of a ForceField on one device.
#pragma once

#include <variant>

#include <lanewise/Accelerator/kept_memory.hpp>
#include <lanewise/Forces/molecular/listed.hpp>
#include <lanewise/Forces/molecular/mesh.hpp>

namespace lanewise::detail {

class MolecularForces {
 public:
  /// The force field and the cell must be valid.
  MolecularForces(Stream stream, const ForceField& field, const Cell& cell, double skin, bool is_double);

  [[nodiscard]] const MolecularAtoms& atoms() const { return atoms_; }
  [[nodiscard]] const Cell& cell() const { return cell_; }
  [[nodiscard]] const FftSize& mesh() const { return ewald_.mesh; }

  [[nodiscard]] int spline_order() const { return ewald_.order; }

  /// The present mesh, or a larger one if the cell has outgrown it.
  [[nodiscard]] FftSize mesh_for_cell() const;

  /// Waits until the cell has changed. The list must then be built anew. Graphs stay valid unless the mesh changes.
  void set_cell(const Cell& cell, const FftSize& mesh);

  /// Queues building the list from the positions.
  void rebuild(VerletStatus* status);
  /// Queues the search again with room for more tiles. Graphs become invalid.
  void grow_list(int tiles, VerletStatus* status);
  /// Queues moving the sites to positions that have been set from outside.
  void follow_positions();

  /// Queues adding the forces that move the atoms, unless `*gate` is 0 by then. They leave out some that constraints
  /// bear.
  void add_forces(const int* gate);
  /// Queues adding all forces, and the energies.
  void add_forces_and_energies(TotalSums* sums);

  /// Adds the parts of the energy and the virial that do not depend on the positions.
  void complete(Totals& totals) const;
  [[nodiscard]] double dispersion_correction() const;

 private:
  template <class Real>
  DirectJob<Real> make_direct(const Topology& topology, double cutoff);
  void upload_listed(const ForceField& field);
  void make_mesh(const FftSize& size, const Cell& cell);
  void evaluate(const int* gate, const ListedJob& listed, TotalSums* sums);

  Stream stream_;
  Stream mesh_stream_;
  Stream listed_stream_;
  KeptMemory memory_;
  Cell cell_;
  EwaldSettings ewald_;
  ClusterList list_;
  MolecularAtoms atoms_{};
  SiteJob sites_{};
  ListedJob listed_{};
  int unconstrained_exclusions_ = 0;  // they come first
  std::variant<DirectJob<float>, DirectJob<double>> direct_;
  std::variant<std::monostate, Mesh<float>, Mesh<double>> mesh_;
  double net_charge_ = 0;
  double square_charges_ = 0;
  double dispersion_times_volume_ = 0;
};

}  // namespace lanewise::detail
