#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Neighbors/search/bins.hpp>
#include <lanewise/Sorting/sort.hpp>

namespace lanewise::detail {
namespace {

struct FindBins {
  BinsView bins;
  unsigned* keys;
  AtomFaults* bad_atom;

  LANEWISE_HOST_DEVICE void find(const Grid& grid, int atom) const {
    const Located place = grid.locate(bins.input.position(atom));
    const int type = bins.input.type(atom);
    if (!place.valid) bad_atom->report(fault_of(bins.input.position(atom)), atom);
    if (type < 0 || type >= larger(bins.input.type_count, 1)) bad_atom->report(AtomFault::bad_type, atom);
    keys[atom] = grid.first_entry + grid.entry_of(grid.bin_of(place.local));
  }
};

struct FindBinsInOne : FindBins {
  Grid grid;
  Grid* stored;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    if (atom == 0) *stored = grid;
    if (atom < bins.input.count) find(grid, static_cast<int>(atom));
  }
};

struct FindBinsInBatch : FindBins {
  const Grid* grids;
  int systems;
  const GridFaults* refusals;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    if (refusals->found()) return;
    const int atom = static_cast<int>(index);
    const int system = bins.systems != nullptr ? lower_bound(bins.input.offsets, 1, systems, atom + 1) - 1 : 0;
    if (bins.systems != nullptr) bins.systems[atom] = system;
    find(grids[system], atom);
  }
};

/// Each thread gathers one sorted atom, and finds where two of its system's table entries start.
struct GatherAtoms {
  BinsView bins;
  const unsigned* keys;
  const Grid* grids;
  const GridFaults* refusals;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    if (refusals != nullptr && refusals->found()) return;
    const int sorted = static_cast<int>(index);
    const Grid& grid = grids[bins.system_of(sorted)];
    const int atom = bins.order[sorted];
    const Vec3d position = bins.input.position(atom);
    if (bins.starts != nullptr) {
      const int end = grid.first_atom + grid.atoms;
      for (int entry = sorted - grid.first_atom; entry < grid.table_size; entry += grid.atoms) {
        bins.starts[grid.first_entry + entry] =
            lower_bound<unsigned>(keys, grid.first_atom, end, grid.first_entry + entry);
      }
      if (sorted == grid.first_atom) bins.starts[grid.first_entry + grid.table_size] = end;
    }
    const Located place = grid.locate(position);
    bins.points[sorted] = {place.local, atom};
    const int wrap = ShiftCode::of_wrap(place.wrap);
    if (bins.wraps != nullptr) bins.wraps[sorted] = wrap;
    if (bins.wraps != nullptr && wrap == -ShiftCode::far) bins.far_wraps[atom] = place.wrap;
    if (bins.sites != nullptr) bins.sites[sorted] = {position, atom, bins.input.type(atom)};
  }
};

}  // namespace

template <Platform P>
void Bins::sort_on(Stream& stream, const Grids& grids, AtomFaults* bad_atom) {
  const int count = view_.input.count;
  const std::span<unsigned> found = keys_.view().first(count);
  const std::span<unsigned> sorted = keys_.view().subspan(count, count);
  const FindBins find{view_, found.data(), bad_atom};
  if (grids.only) {
    for_each<P>(stream, larger(count, 1), FindBinsInOne{find, *grids.only, grids.grids});
  } else {
    for_each<P>(stream, count, FindBinsInBatch{find, grids.grids, grids.count, grids.refusals});
  }
  // Queries are binned in the grids of other atoms, of which there may be more.
  const int entries =
      grids.only ? grids.only->table_size : (view_.starts != nullptr ? table_entries(count, grids.count) : INT_MAX);
  argsort(stream, found, sorted, order_.view().first(count),
          {.end_bit = significant_bits(static_cast<unsigned>(entries))});
  for_each<P>(stream, count, GatherAtoms{view_, sorted.data(), grids.grids, grids.refusals});
}

template void Bins::sort_on<compiled_platform>(Stream&, const Grids&, AtomFaults*);

}  // namespace lanewise::detail
