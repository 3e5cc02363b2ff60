#include <algorithm>

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Neighbors/list/list_kernels.hpp>

namespace lanewise::detail {
namespace {

struct AtomRange {
  int begin;
  int end;
  bool valid;
};

LANEWISE_HOST_DEVICE AtomRange range_of(const AtomInput& input, int system, int systems) {
  if (input.offsets == nullptr) return {0, input.count, true};
  const int begin = input.offsets[system];
  const int end = input.offsets[system + 1];
  return {begin, end,
          begin >= 0 && begin <= end && end <= input.count && (system > 0 || begin == 0) &&
              (system + 1 < systems || end == input.count)};
}

struct PlanGrids {
  static constexpr int cpu_grain = 64;
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;

  AtomInput atoms;
  AtomInput queries;
  CellInput cells;
  GridRequest request;
  Grid* grids;
  GridFaults* faults;
  int spacing;  ///< of the threads that work

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    if (static_cast<int>(index) % spacing != 0) return;
    const int system = static_cast<int>(index) / spacing;
    const AtomRange range = range_of(atoms, system, cells.systems);
    const AtomRange asking = range_of(queries, system, cells.systems);
    if (!range.valid || !asking.valid) return faults->report(GridFault::bad_offsets, system);
    Grid grid;
    const GridFault fault = plan_grid(cells.of(system), request, system, range.begin, range.end - range.begin,
                                      asking.end - asking.begin, grid);
    if (fault != GridFault::none) faults->report(fault, system);
    grids[system] = grid;
  }
};

struct NoteTotal {
  const std::int64_t* total;
  ListStatus* status;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t /*index*/) const {
    status->pairs = status->faults.found() ? 0 : *total;
    status->most_pairs = larger(status->most_pairs, status->pairs);
  }
};

/// A pair that was not listed was at least cutoff + skin apart. The cell's strain shrinks that by a bounded factor,
/// and the two atoms share what is left above the cutoff.
struct MeasureStrain {
  static constexpr int cpu_grain = 256;

  AtomInput atoms;
  CellInput cells;
  const Grid* grids;
  Strain* strains;
  ListStatus* status;
  double cutoff;
  double skin;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    const int system = static_cast<int>(index);
    if (system == 0) {
      status->searches += status->searching;
      status->searching = status->reusable == 0 || status->faults.found() ? 1 : 0;
      status->reusable = 1;
    }
    const Mat3<double> old = grids[system].cell;
    const Cell before{{old.x, old.y, old.z}, {old.x != Vec3d{}, old.y != Vec3d{}, old.z != Vec3d{}}};
    const Cell now = cells.of(system);
    const Mat3<double> cell = periodic_vectors(now);
    const Basis basis = complete_basis(before);
    const auto [of_a, of_b, of_c] = reciprocal_vectors(basis.vectors[0], basis.vectors[1], basis.vectors[2]);
    const Mat3<double> change{cell.x - old.x, cell.y - old.y, cell.z - old.z};
    const Mat3<double> map{change.combine({of_a.x, of_b.x, of_c.x}), change.combine({of_a.y, of_b.y, of_c.y}),
                           change.combine({of_a.z, of_b.z, of_c.z})};
    // Gershgorin's bound on the least eigenvalue of the map's symmetric part.
    const double xy = std::abs(map.x.y + map.y.x) / 2, xz = std::abs(map.x.z + map.z.x) / 2,
                 yz = std::abs(map.y.z + map.z.y) / 2;
    const double shrink = smaller(smaller(map.x.x - xy - xz, map.y.y - xy - yz), smaller(map.z.z - xz - yz, 0.0));
    constexpr double rounding = 1e-9;
    const double free_path = (skin + (shrink - rounding) * (cutoff + skin)) / 2;
    const AtomRange range = range_of(atoms, system, cells.systems);
    const bool comparable = range.begin == grids[system].first_atom && range.end - range.begin == grids[system].atoms &&
                            before.periodic[0] == now.periodic[0] && before.periodic[1] == now.periodic[1] &&
                            before.periodic[2] == now.periodic[2];
    strains[system] = {map, cell, comparable && free_path > 0 ? free_path * free_path : -1};
  }
};

struct CheckDrift {
  BinsView bins;
  const Strain* strains;
  int* searching;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t sorted) const {
    if (load_relaxed(searching) != 0) return;
    const int system = bins.system_of(static_cast<int>(sorted));
    const Strain& strain = strains[system];
    const Site site = bins.sites[sorted];
    const Vec3d drift = bins.input.position(site.atom) - site.position - strain.map.combine(site.position);
    const int* const offsets = bins.input.offsets;
    const bool same_system = offsets == nullptr || (site.atom >= offsets[system] && site.atom < offsets[system + 1]);
    if (!(dot(drift, drift) <= strain.free_square) || bins.input.type(site.atom) != site.type || !same_system)
      store_relaxed(searching, 1);
  }
};

template <int Sharers>
struct RefreshGeometry {
  static constexpr int cpu_grain = 256;

  SearchSpace space;
  ListArrays out;
  const Strain* strains;
  const ListStatus* status;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    if (status->searching != 0 || (out.offsets != nullptr && status->pairs > out.capacity)) return;
    const auto row = static_cast<int>(index / Sharers);
    const std::int64_t begin = out.row_begin(row);
    const Mat3<double> cell = strains[space.queries.system_of(row)].cell;
    const Vec3d own = space.queries.input.position(row);
    out.store_geometry(begin, out.counts[row], out.counts[row], RowShare<Sharers>{static_cast<int>(index % Sharers)},
                       [&](int place) {
                         return pair_vector(own, space.points.input.position(out.neighbors[begin + place]),
                                            out.shifts[begin + place], cell);
                       });
  }
};

}  // namespace

template <Platform P>
void ListKernels<P>::plan(Stream& stream, const ListJob& job, const GridRequest& request) {
  const SearchSpace& space = job.sink.space;
  // A thread stores a whole grid, so on a GPU it pays to spread them over all multiprocessors.
  const int threads = stream.device().multiprocessors * PlanGrids::max_threads;
  const int spacing = P == Platform::cpu ? 1 : std::clamp(threads / larger(job.cells.systems, 1), 1, 32);
  for_each<P>(stream, job.cells.systems * spacing,
              PlanGrids{space.points.input, space.queries.input, job.cells, request, job.grids,
                        &job.sink.status->faults.systems, spacing});
}

template <Platform P>
void ListKernels<P>::note_total(Stream& stream, const ListJob& job) {
  for_each<P>(stream, 1, NoteTotal{job.sink.out.offsets + job.sink.out.rows, job.sink.status});
}

template <Platform P>
void ListKernels<P>::decide(Stream& stream, const ListJob& job, double cutoff, double skin) {
  const SearchSpace& space = job.sink.space;
  ListStatus* const status = job.sink.status;
  for_each<P>(stream, job.cells.systems,
              MeasureStrain{space.points.input, job.cells, job.grids, job.strains, status, cutoff, skin});
  for_each<P>(stream, space.points.input.count, CheckDrift{space.points, job.strains, &status->searching});
  if (!space.same_set)
    for_each<P>(stream, space.queries.input.count, CheckDrift{space.queries, job.strains, &status->searching});
}

template <Platform P>
void ListKernels<P>::refresh(Stream& stream, const ListJob& job) {
  constexpr int sharers = P == Platform::cpu ? 1 : 8;
  for_each<P>(stream, std::int64_t{job.sink.out.rows} * sharers,
              RefreshGeometry<sharers>{job.sink.space, job.sink.out, job.strains, job.sink.status});
}

template struct ListKernels<compiled_platform>;

}  // namespace lanewise::detail
