#include <algorithm>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Forces/molecular/molecular_forces.hpp>

namespace lanewise::detail {
namespace {

/// Stands in for the cutoff where there is none.
constexpr double beyond_any_molecule = 1e6;

ForceCoefficients<double> for_forces(PairCoefficients pair, double scale = 1) {
  return {12 * scale * pair.repulsion, 6 * scale * pair.attraction};
}

/// The integral of the terms beyond the cutoff, averaged over the pairs of atoms, each atom with itself included.
double dispersion_times_volume(const Topology& topology, double cutoff) {
  std::vector<double> counts(topology.type_count);
  for (const int type : topology.types) ++counts[type];
  double sum = 0;
  for (int a = 0; a < topology.type_count; ++a) {
    for (int b = 0; b < topology.type_count; ++b) {
      const PairCoefficients pair = topology.lennard_jones[a * topology.type_count + b];
      sum += counts[a] * (counts[b] + (a == b ? 1 : 0)) *
             (pair.repulsion / (9 * std::pow(cutoff, 9)) - pair.attraction / (3 * std::pow(cutoff, 3)));
    }
  }
  return 2 * std::numbers::pi * sum * topology.atoms() / (topology.atoms() + 1.0);
}

/// In float32, a sharper splitting than this would only make the error grow.
double reachable_tolerance(const ForceField& field, bool is_double) {
  return is_double ? field.ewald_tolerance : std::max(field.ewald_tolerance, 1e-6);
}

}  // namespace

MolecularForces::MolecularForces(Stream stream, const ForceField& field, const Cell& cell, double skin, bool is_double)
    : stream_{std::move(stream)},
      mesh_stream_{stream_.side_stream()},
      listed_stream_{stream_.side_stream()},
      memory_{stream_},
      cell_{cell},
      ewald_{cell.fully_periodic() ? EwaldSettings::choose(cell, field.cutoff, reachable_tolerance(field, is_double))
                                   : EwaldSettings{}},
      list_{stream_, cell, cell.fully_periodic() ? field.cutoff + skin : beyond_any_molecule, field.topology.atoms(),
            field.topology.exclusions} {
  const Topology& topology = field.topology;
  const int count = topology.atoms();
  const int padded = round_up(count, cluster_size);
  atoms_ = {count,
            is_double,
            memory_.zeros<Vec3d>(count),
            memory_.zeros<Vec3d>(count),
            memory_.zeros<Placement>(count),
            memory_.zeros<ChargedSite<float>>(is_double ? 2 * padded : padded),
            memory_.zeros<std::uint8_t>(padded),
            {memory_.zeros<FixedWord>(std::size_t{3} * padded), padded}};
  sites_ = {atoms_,
            list_.view().frame,
            list_.order(),
            memory_.copy_of(topology.charges),
            memory_.copy_of(std::vector<std::uint8_t>(topology.types.begin(), topology.types.end())),
            cell.fully_periodic()};
  const double cutoff = cell.fully_periodic() ? field.cutoff : beyond_any_molecule;
  if (is_double) {
    direct_ = make_direct<double>(topology, cutoff);
  } else {
    direct_ = make_direct<float>(topology, cutoff);
  }
  upload_listed(field);
  if (!cell.fully_periodic()) return;
  for (const double charge : topology.charges) {
    net_charge_ += charge;
    square_charges_ += charge * charge;
  }
  if (field.dispersion_correction) dispersion_times_volume_ = dispersion_times_volume(topology, cutoff);
  make_mesh(ewald_.mesh, cell);
}

template <class Real>
DirectJob<Real> MolecularForces::make_direct(const Topology& topology, double cutoff) {
  std::vector<ForceCoefficients<Real>> table;
  table.reserve(topology.lennard_jones.size());
  for (const PairCoefficients pair : topology.lennard_jones)
    table.push_back({static_cast<Real>(for_forces(pair).repulsion), static_cast<Real>(for_forces(pair).attraction)});
  return {list_.view(),
          atoms_,
          memory_.copy_of(table),
          topology.type_count,
          static_cast<Real>(cutoff * cutoff),
          SmoothCoulomb<Real>::within(cutoff, ewald_.splitting),
          memory_.zeros<FixedWord>(std::size_t{3} * cpu_teams(stream_.device()) * atoms_.forces.stride)};
}

void MolecularForces::upload_listed(const ForceField& field) {
  const Topology& topology = field.topology;
  const auto array_of = [&]<class Term>(const std::vector<Term>& terms) {
    return TermArray<Term>{memory_.copy_of(terms), static_cast<int>(terms.size())};
  };
  const auto charges_of = [&](std::array<int, 2> pair) {
    return constants::coulomb * topology.charges[pair[0]] * topology.charges[pair[1]];
  };
  std::vector<const CmapKnot*> knots;
  knots.reserve(topology.cmap_grids.size());
  for (const CmapGrid& grid : topology.cmap_grids) knots.push_back(memory_.copy_of(cmap_knots(grid)));
  std::vector<CmapTerm> cmaps;
  cmaps.reserve(topology.cmaps.size());
  for (const Cmap& cmap : topology.cmaps)
    cmaps.push_back({cmap.atoms, topology.cmap_grids[cmap.grid].size, knots[cmap.grid]});
  std::vector<ScaledTerm> scaled;
  for (const auto& [pair, coulomb_scale, lj_scale] : topology.scaled_pairs) {
    const int types = topology.types[pair[0]] * topology.type_count + topology.types[pair[1]];
    scaled.push_back({pair, coulomb_scale * charges_of(pair), for_forces(topology.lennard_jones[types], lj_scale)});
  }
  std::vector<Dihedral> dihedrals = topology.dihedrals;
  std::erase_if(dihedrals, [](const Dihedral& term) { return term.barrier == 0; });

  std::vector<std::array<int, 2>> constrained;
  constrained.reserve(topology.constraints.size());
  for (const Constraint& constraint : topology.constraints) constrained.push_back(ordered(constraint.atoms));
  std::sort(constrained.begin(), constrained.end());
  std::vector<ExcludedTerm> excluded;
  for (const std::array<int, 2> pair : topology.exclusions) {
    if (ewald_.splitting > 0 && charges_of(pair) != 0) excluded.push_back({ordered(pair), charges_of(pair)});
  }
  const auto is_free = [&](const ExcludedTerm& term) {
    return !std::binary_search(constrained.begin(), constrained.end(), term.atoms);
  };
  unconstrained_exclusions_ =
      static_cast<int>(std::stable_partition(excluded.begin(), excluded.end(), is_free) - excluded.begin());
  listed_ = {atoms_,
             ewald_.splitting,
             array_of(cmaps),
             array_of(dihedrals),
             array_of(topology.angles),
             array_of(topology.bonds),
             array_of(scaled),
             array_of(field.restraints),
             array_of(excluded)};
}

/// The old mesh stays until the new one is whole.
void MolecularForces::make_mesh(const FftSize& size, const Cell& cell) {
  stream_.synchronize();
  EwaldSettings settings = ewald_;
  settings.mesh = size;
  if (atoms_.is_double) {
    mesh_ = Mesh<double>{mesh_stream_, atoms_, settings, cell};
  } else {
    mesh_ = Mesh<float>{mesh_stream_, atoms_, settings, cell};
  }
  ewald_ = settings;
}

FftSize MolecularForces::mesh_for_cell() const {
  constexpr double leeway = 1.02;  // which adds a tenth to the mesh's error, and spares a liquid any change
  for (int axis = 0; axis < 3; ++axis) {
    if (length(cell_.vectors[2 - axis]) > leeway * ewald_.spacing * ewald_.mesh[axis]) return ewald_.mesh_for(cell_);
  }
  return ewald_.mesh;
}

void MolecularForces::set_cell(const Cell& cell, const FftSize& mesh) {
  if (mesh != ewald_.mesh) make_mesh(mesh, cell);
  list_.set_cell(stream_, cell);
  cell_ = cell;
  if (auto* const single = std::get_if<Mesh<float>>(&mesh_)) single->set_cell(cell);
  if (auto* const full = std::get_if<Mesh<double>>(&mesh_)) full->set_cell(cell);
}

void MolecularForces::rebuild(VerletStatus* status) {
  list_.sort(stream_, {atoms_.positions, static_cast<std::size_t>(atoms_.count)}, status);
  dispatch(stream_.device().platform, [&]<Platform P>() { ListedKernels<P>::place_sites(stream_, sites_); });
  list_.search(stream_, status);
}

void MolecularForces::grow_list(int tiles, VerletStatus* status) {
  list_.reserve(stream_, tiles);
  std::visit([&](auto& job) { job.list = list_.view(); }, direct_);
  list_.search(stream_, status);
}

void MolecularForces::follow_positions() {
  dispatch(stream_.device().platform, [&]<Platform P>() { ListedKernels<P>::follow_positions(stream_, atoms_); });
}

void MolecularForces::add_forces(const int* gate) {
  ListedJob listed = listed_;
  listed.excluded.count = unconstrained_exclusions_;
  evaluate(gate, listed, nullptr);
}

void MolecularForces::add_forces_and_energies(TotalSums* sums) { evaluate(nullptr, listed_, sums); }

/// The mesh's many short kernels and the listed terms run beside the pairs.
void MolecularForces::evaluate(const int* gate, const ListedJob& listed, TotalSums* sums) {
  dispatch(stream_.device().platform, [&]<Platform P>() {
    const Event start = stream_.record();
    std::vector<Event> ends;
    const auto beside = [&](Stream& side, const std::function<void()>& work) {
      side.wait(start);
      side.when(gate, work);
      ends.push_back(side.record());
    };
    if (auto* const single = std::get_if<Mesh<float>>(&mesh_)) beside(mesh_stream_, [&] { single->add_terms(sums); });
    if (auto* const full = std::get_if<Mesh<double>>(&mesh_)) beside(mesh_stream_, [&] { full->add_terms(sums); });
    if (listed.count() > 0) beside(listed_stream_, [&] { ListedKernels<P>::add_terms(listed_stream_, listed, sums); });
    stream_.when(gate, [&] { std::visit([&](const auto& job) { add_direct_terms<P>(stream_, job, sums); }, direct_); });
    for (const Event& end : ends) stream_.wait(end);
  });
}

void MolecularForces::complete(Totals& totals) const {
  if (ewald_.splitting == 0) return;
  const double self = -constants::coulomb * ewald_.splitting * std::numbers::inv_sqrtpi * square_charges_;
  const double background = -constants::coulomb * std::numbers::pi * net_charge_ * net_charge_ /
                            (2 * cell_.volume() * ewald_.splitting * ewald_.splitting);
  totals.of[coulomb_total] += self + background;
  totals.of[virial_total] += 3 * background;
}

double MolecularForces::dispersion_correction() const {
  return dispersion_times_volume_ != 0 ? dispersion_times_volume_ / cell_.volume() : 0;
}

}  // namespace lanewise::detail
