#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Neighbors/search/bins.hpp>
#include <lanewise/Sorting/host/block_ranks.hpp>
#include <lanewise/Sorting/sort.hpp>

namespace lanewise::detail {
namespace {

/// The work on one atom, before and after the sort.
struct AtomBinner {
  BinsView bins;
  AtomFaults* bad_atom;

  LANEWISE_HOST_DEVICE static int entry_of(const Grid& grid, Vec3d position) {
    return grid.entry_of(grid.bin_of(grid.locate(position).local));
  }

  /// Stores what the search needs of an atom at its sorted index, and reports it if it is bad.
  LANEWISE_HOST_DEVICE void place(const Grid& grid, int atom, int sorted) const {
    const Vec3d position = bins.input.position(atom);
    const Located place = grid.locate(position);
    const int type = bins.input.type(atom);
    if (!place.valid) bad_atom->report(fault_of(position), atom);
    if (type < 0 || type >= larger(bins.input.type_count, 1)) bad_atom->report(AtomFault::bad_type, atom);
    bins.points[sorted] = {place.local, atom};
    const int wrap = ShiftCode::of_wrap(place.wrap);
    if (bins.wraps != nullptr) bins.wraps[sorted] = wrap;
    if (bins.wraps != nullptr && wrap == -ShiftCode::far) bins.far_wraps[atom] = place.wrap;
    if (bins.sites != nullptr) bins.sites[sorted] = {position, atom, type};
  }

  /// The same, with the order and the system too.
  LANEWISE_HOST_DEVICE void enter(const Grid& grid, int system, int atom, int sorted) const {
    bins.order[sorted] = atom;
    if (bins.systems != nullptr) bins.systems[sorted] = system;
    place(grid, atom, sorted);
  }
};

struct EnterUnbinned : AtomBinner {
  Grid grid;
  Grid* stored;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    if (atom == 0) *stored = grid;
    if (atom < bins.input.count) enter(grid, 0, static_cast<int>(atom), static_cast<int>(atom));
  }
};

struct FindBinsInOne {
  AtomInput input;
  unsigned* keys;
  Grid grid;
  Grid* stored;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t atom) const {
    if (atom == 0) *stored = grid;
    if (atom < input.count) keys[atom] = AtomBinner::entry_of(grid, input.position(static_cast<int>(atom)));
  }
};

struct FindBinsInBatch {
  BinsView bins;
  unsigned* keys;
  const Grid* grids;
  int systems;
  const GridFaults* refusals;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    const int atom = static_cast<int>(index);
    if (refusals->found()) {
      keys[atom] = 0;  // the sort runs all the same
      return;
    }
    const int system = bins.systems != nullptr ? lower_bound(bins.input.offsets, 1, systems, atom + 1) - 1 : 0;
    if (bins.systems != nullptr) bins.systems[atom] = system;
    keys[atom] = grids[system].first_entry + AtomBinner::entry_of(grids[system], bins.input.position(atom));
  }
};

/// Each thread gathers one sorted atom, and notes where table entries start.
struct GatherAtoms : AtomBinner {
  const unsigned* keys;
  const Grid* grids;
  const GridFaults* refusals;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    if (refusals != nullptr && refusals->found()) return;
    const int sorted = static_cast<int>(index);
    const Grid& grid = grids[bins.system_of(sorted)];
    constexpr int ahead = 16;
    if (compiled_platform == Platform::cpu && sorted + ahead < bins.input.count)
      prefetch(bins.input.address_of(bins.order[sorted + ahead]));
    place(grid, bins.order[sorted], sorted);
    if (bins.starts != nullptr) note_starts(grid, sorted);
  }

 private:
  /// Entries come in stretches. An atom starts those of its stretch that lie between its key and the one before. What
  /// follows a stretch's last atom takes a search, so no thread has a long run of empty entries to fill.
  LANEWISE_HOST_DEVICE void note_starts(const Grid& grid, int sorted) const {
    constexpr int stretch = 16;
    int* const starts = bins.starts + grid.first_entry;
    const auto entry_before = [&](int atom) {
      return atom > grid.first_atom ? static_cast<int>(keys[atom - 1]) - grid.first_entry : -1;
    };
    const int own = entry_before(sorted + 1);
    for (int entry = larger(entry_before(sorted) + 1, own & -stretch); entry <= own; ++entry) starts[entry] = sorted;

    const int number = sorted - grid.first_atom;
    if (number > grid.table_size / stretch) return;
    const int end = smaller((number + 1) * stretch, grid.table_size + 1);
    // The launch lasts as long as this search's waits.
    const int next =
        lower_bound<8, unsigned>(keys, grid.first_atom, grid.first_atom + grid.atoms, grid.first_entry + end);
    for (int entry = larger(entry_before(next) + 1, number * stretch); entry < end; ++entry) starts[entry] = next;
  }
};

/// All of binning in one launch, for systems that fit a block. Several blocks may share a system: each finds the bins
/// of all its atoms, and sorts those in its own part of the table.
template <int Threads, int Items>
struct BinInBlock : AtomBinner {
  static constexpr int max_threads = Threads;
  static constexpr int min_blocks = divide_up(512, Threads);
  static constexpr int capacity = Threads * Items;
  using Ranks = BlockRanks<unsigned, Threads, Items>;

  /// A key is the entry above the atom's number in its system.
  static constexpr int atom_bits = std::bit_width(unsigned{capacity - 1});

  LANEWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int atoms) {
    return Ranks::shared_bytes(round_up(atoms, 16));
  }

  /// Finds the atoms' entries itself, unless they are `found` already.
  template <class Context>
  LANEWISE_DEVICE void bin(const Context& context, const Grid& grid, const unsigned* found, int system, int part,
                           int parts) const {
    const int width = divide_up<unsigned>(grid.table_size + 1, parts);
    const int first_entry = part * width;
    auto* const keys = shared<unsigned>(context, 16);
    int* const counters = shared<int>(context);  // the atoms in this part, and those before it
    if (context.thread() < 2) counters[context.thread()] = 0;
    context.barrier();
    int earlier = 0;
    const auto note = [&](int atom, int whole_entry) {
      const int entry = whole_entry - first_entry;
      earlier += entry < 0 ? 1 : 0;
      if (entry >= 0 && entry < width) keys[atomic_add(counters, 1)] = entry << atom_bits | atom;
    };
    if (found != nullptr) {
      int entries[Items] = {};
      for_each_position<Threads, Items>(context, grid.atoms,
                                        [&](int i, int atom) { entries[i] = static_cast<int>(found[atom]); });
      for_each_position<Threads, Items>(context, grid.atoms, [&](int i, int atom) { note(atom, entries[i]); });
    } else {
      LANEWISE_NO_UNROLL
      for (int atom = context.thread(); atom < grid.atoms; atom += Threads)
        note(atom, entry_of(grid, bins.input.position(grid.first_atom + atom)));
    }
    earlier = reduce(context, earlier);
    if (lane(context) == 0 && earlier > 0) atomic_add(counters + 1, earlier);
    context.barrier();
    const int count = counters[0];
    const int first_sorted = grid.first_atom + counters[1];

    // The keys all differ, so the order in which they arrived does not matter.
    unsigned own[Items] = {};
    const auto for_each_own = [&](auto visit) { for_each_position<Threads, Items>(context, count, visit); };
    for_each_own([&](int i, int position) { own[i] = keys[position]; });
    context.barrier();
    unsigned ranks[Items] = {};
    Ranks::find(context, {}, own, count, ranks);
    context.barrier();
    for_each_own([&](int i, int /*position*/) { keys[ranks[i]] = own[i]; });
    context.barrier();

    LANEWISE_NO_UNROLL
    for (int rank = context.thread(); rank < count; rank += Threads)
      enter(grid, system, grid.first_atom + static_cast<int>(keys[rank] % (1U << atom_bits)), first_sorted + rank);
    // From the last thread down, since the first ones have the atoms.
    const int entries = bins.starts != nullptr ? smaller(width, grid.table_size + 1 - first_entry) : 0;
    for (int entry = Threads - 1 - context.thread(); entry < entries; entry += Threads) {
      bins.starts[grid.first_entry + first_entry + entry] =
          first_sorted + lower_bound<2, unsigned>(keys, 0, count, entry << atom_bits);
    }
  }
};

struct BinOneSystem : BinInBlock<constants::block_threads<constants::BlockSize::large>, 12> {
  Grid grid;
  Grid* stored;
  const unsigned* found;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    if (found == nullptr && context.block() == 0 && context.thread() == max_threads - 1) *stored = grid;
    bin(context, grid, found, 0, context.block(), context.blocks());
  }
};

struct BinEachSystem : BinInBlock<constants::AmdCdnaWarp::size, 16> {
  static_assert(capacity == most_atoms_in_small_system);

  const Grid* grids;
  const GridFaults* refusals;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    if (refusals->found()) return;
    const Grid& grid = grids[context.block()];
    if (!grid.unbinned) return bin(context, grid, nullptr, context.block(), 0, 1);
    LANEWISE_NO_UNROLL
    for (int atom = grid.first_atom + context.thread(); atom < grid.first_atom + grid.atoms; atom += max_threads)
      enter(grid, context.block(), atom, atom);
  }
};

/// Bins in one launch, if the systems are small enough for that.
template <Platform P>
bool bin_in_blocks(Stream& stream, const AtomBinner& binner, const Grids& grids, unsigned* keys) {
  const Device& device = stream.device();
  const int count = binner.bins.input.count;
  if (grids.only && grids.only->unbinned) {
    for_each<P>(stream, larger(count, 1), EnterUnbinned{binner, *grids.only, grids.grids});
    return true;
  }
  if (binner.bins.starts == nullptr) return false;  // the grids were not made for these atoms
  if (grids.only && count <= BinOneSystem::capacity && BinOneSystem::shared_bytes(count) <= device.shared_bytes) {
    const int parts = smaller(count / 128 + 1, device.multiprocessors);
    // Beyond a few atoms for each thread, it pays to find each entry once.
    const bool finds_first = count > 2 * BinOneSystem::max_threads;
    if (finds_first) for_each<P>(stream, count, FindBinsInOne{binner.bins.input, keys, *grids.only, grids.grids});
    launch<P>(stream, {parts, BinOneSystem::max_threads, BinOneSystem::shared_bytes(count), true},
              BinOneSystem{{binner}, *grids.only, grids.grids, finds_first ? keys : nullptr});
    return true;
  }
  if (!grids.all_small) return false;
  launch<P>(stream,
            {grids.count, BinEachSystem::max_threads, BinEachSystem::shared_bytes(BinEachSystem::capacity), true},
            BinEachSystem{{binner}, grids.grids, grids.refusals});
  return true;
}

}  // namespace

template <Platform P>
void Bins::sort_on(Stream& stream, const Grids& grids, AtomFaults* bad_atom) {
  const AtomBinner binner{view_, bad_atom};
  if constexpr (P != Platform::cpu) {
    if (bin_in_blocks<P>(stream, binner, grids, keys_.data())) return;
  }
  const int count = view_.input.count;
  const std::span<unsigned> found = keys_.view().first(count);
  const std::span<unsigned> sorted = keys_.view().subspan(count, count);
  if (grids.only) {
    for_each<P>(stream, larger(count, 1), FindBinsInOne{view_.input, found.data(), *grids.only, grids.grids});
  } else {
    for_each<P>(stream, count, FindBinsInBatch{view_, found.data(), grids.grids, grids.count, grids.refusals});
  }
  // Queries are binned in the grids of other atoms, of which there may be more.
  const int entries =
      grids.only ? grids.only->table_size : (view_.starts != nullptr ? table_entries(count, grids.count) : INT_MAX);
  argsort(stream, found, sorted, order_.view().first(count),
          {.end_bit = significant_bits(static_cast<unsigned>(entries))});
  for_each<P>(stream, count, GatherAtoms{binner, sorted.data(), grids.grids, grids.refusals});
}

template void Bins::sort_on<compiled_platform>(Stream&, const Grids&, AtomFaults*);

}  // namespace lanewise::detail
