/// @file
/// From hits to the entries of a NeighborList: the exact test, the filters, the sort keys and the stores.
#pragma once

#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Neighbors/neighbor_view.hpp>
#include <lanewise/Neighbors/search/row_share.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// What the device tells the host. Faults and maxima stay until the host clears them.
struct ListStatus {
  struct AllFaults {
    GridFaults systems;
    AtomFaults atoms;
    AtomFaults queries;
    FirstFault compact_row;  ///< has a shift that the compact word cannot hold

    [[nodiscard]] LANEWISE_HOST_DEVICE bool found() const {
      return systems.found() || atoms.found() || queries.found() || compact_row.found();
    }
  } faults;
  int longest_row;
  std::int64_t most_pairs;
  std::int64_t pairs;     ///< of the last search into compressed rows
  int reusable;           ///< under a skin: the list and its sites are those of a finished search
  int searching;          ///< under a skin: the gate of this update's search
  std::int64_t searches;  ///< before this update
};

/// The arrays of a list. Without `neighbors`, a search only counts.
struct ListArrays {
  int rows;
  int stride;
  std::int64_t capacity;
  int* counts;
  std::int64_t* offsets;
  int* centers;
  int* neighbors;
  Vec3i* shifts;
  void* vectors;
  void* distances;
  CompactCode compact;
  bool is_double;

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t row_begin(int row) const {
    return offsets != nullptr ? offsets[row] : std::int64_t{row} * stride;
  }

  /// Stores the vectors and distances of `size` entries from `begin` on.
  template <class Share, class VectorAt>
  LANEWISE_HOST_DEVICE void store_geometry(std::int64_t begin, int size, Share share, VectorAt vector_at) const {
    if (vectors == nullptr && distances == nullptr) return;
    const auto as = [&]<class Real>(Real) {
      share.for_each(size, [&](int place) {
        const Vec3d vector = vector_at(place);
        if (vectors != nullptr) static_cast<Vec3<Real>*>(vectors)[begin + place] = vector.as<Real>();
        if (distances != nullptr) static_cast<Real*>(distances)[begin + place] = static_cast<Real>(length(vector));
      });
    };
    is_double ? as(0.0) : as(0.0F);
  }
};

/// Which pairs belong in the list.
struct PairRules {
  double cutoff_square;
  const double* type_cutoff_squares;  ///< may be null
  int types;
  /// For each atom below `excluding_atoms`, its rising entries: twice the other atom, plus 1 if that one came first.
  const int* exclusion_offsets;
  const int* exclusions;
  int excluding_atoms;
  int nearest;  ///< INT_MAX for all
  bool half;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool filters() const {
    return type_cutoff_squares != nullptr || excluding_atoms > 0;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool excludes(int atom, int other, bool either_order) const {
    if (atom >= excluding_atoms) return false;
    const int end = exclusion_offsets[atom + 1];
    const int found = lower_bound(exclusions, exclusion_offsets[atom], end, 2 * other);
    return found < end && exclusions[found] <= 2 * other + (either_order ? 1 : 0);
  }
};

/// A pair's vector. Swapping the atoms and negating the shift negates it exactly.
LANEWISE_HOST_DEVICE Vec3d pair_vector(Vec3d from, Vec3d to, Vec3i shift, const Mat3<double>& cell) {
  const Vec3d cells = shift.as<double>();
  const auto component = [&](double difference, double a, double b, double c) {
    return std::fma(cells.z, c, std::fma(cells.y, b, std::fma(cells.x, a, difference)));
  };
  return {component(to.x - from.x, cell.x.x, cell.y.x, cell.z.x),
          component(to.y - from.y, cell.x.y, cell.y.y, cell.z.y),
          component(to.z - from.z, cell.x.z, cell.y.z, cell.z.z)};
}

/// The parts of a row's order, least significant first.
enum SortKey : int { shift_key, index_key, fine_distance_key, distance_key };

/// Sorts by `last` alone, or if that leaves ties, stably by each key up to it. `sort(key)` tells whether any tied.
template <class Sort>
LANEWISE_HOST_DEVICE void sort_by_keys(SortKey last, Sort sort) {
  LANEWISE_NO_UNROLL
  for (int pass = -1; pass <= last; ++pass) {
    if (!sort(pass < 0 ? last : static_cast<SortKey>(pass)) && pass < 0) return;
  }
}

/// The same bits wherever it is inlined, so that both ends of a pair, and all platforms, agree.
LANEWISE_HOST_DEVICE double square_of(Vec3d v) { return std::fma(v.z, v.z, std::fma(v.y, v.y, v.x * v.x)); }

/// With `Sited`, hits refer to the sorted copy of the atoms, for work that reads each hit's position. Without, they
/// hold the input's numbers, which can be stored as they are.
template <bool Sited>
struct ListSink {
  static constexpr bool exact = true;
  static constexpr bool wants_sorted_index = Sited;

  struct Row {
    const Grid* grid;
    int sorted;
    int atom;
    int wrap;  ///< ShiftCode::of_wrap
  };

  SearchSpace space;
  PairRules rules;
  ListArrays out;
  ListStatus* status;
  bool fresh;  ///< the matrix holds no padding yet

  [[nodiscard]] LANEWISE_HOST_DEVICE bool idle() const {
    const ListStatus::AllFaults& faults = status->faults;
    return faults.systems.found() || faults.atoms.found() || faults.queries.found() ||
           (out.offsets != nullptr && status->pairs > out.capacity);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool filters() const { return rules.filters(); }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool halves() const { return rules.half; }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool only_counts() const { return out.neighbors == nullptr; }

  [[nodiscard]] LANEWISE_HOST_DEVICE Row open(int sorted, const Grid& grid) const {
    const int atom = space.queries.order[sorted];
    out.offsets != nullptr ? prefetch(out.offsets + atom) : prefetch(out.counts + atom);
    return {&grid, sorted, atom, space.queries.wraps[sorted]};
  }

  /// On the CPU, asks for the memory of a row that will be written next.
  void expect(const Row& row) const {
    constexpr int entries_in_a_line = 16;
    if (only_counts()) return;
    const std::int64_t begin = out.row_begin(row.atom);
    const std::int64_t end = smaller(out.row_begin(row.atom + 1), begin + 4 * entries_in_a_line);
    for (std::int64_t entry = begin; entry < end; entry += entries_in_a_line) {
      prefetch(out.neighbors + entry);
      if (out.centers != nullptr) prefetch(out.centers + entry);
      for (int line = 0; out.shifts != nullptr && line < 3; ++line)
        prefetch(&out.shifts[entry].x + line * entries_in_a_line);
    }
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool in_half(const Row& row, Hit hit) const {
    const int other = atom_of(hit);
    return other > row.atom || (other == row.atom && hit.code + row.wrap > ShiftCode::zero);  // the wraps cancel
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool accepts(const Row& row, Hit hit) const {
    const double square = square_of(vector_of(row, hit));
    if constexpr (Sited) {
      const Site* const other = &space.points.sites[hit.index];
      if (rules.excludes(row.atom, other->atom, space.same_set)) return false;
      if (rules.type_cutoff_squares != nullptr)
        return square < rules.type_cutoff_squares[space.queries.sites[row.sorted].type * rules.types + other->type];
    }
    return square < rules.cutoff_square;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint32_t key(const Row& row, Hit hit, SortKey which) const {
    if (which == shift_key) return hit.code;  // it only orders the images of one atom
    if (!Sited || which == index_key) return atom_of(hit);
    return static_cast<std::uint32_t>(reinterpret<std::uint64_t>(square_of(vector_of(row, hit))) >>
                                      (which == distance_key ? 32 : 0));
  }

  /// Stores `size` hits from place `first` of the row on. Unless `any_far`, their codes hold their whole shifts.
  template <class Hits, class Share>
  LANEWISE_HOST_DEVICE void write(const Row& row, int first, const Hits& hits, int size, Share share,
                                  bool any_far) const {
    if (only_counts()) return;
    if (out.offsets == nullptr) size = smaller(size, out.stride - first);
    const std::int64_t begin = out.row_begin(row.atom) + first;
    const auto near_code = [&](int place) { return hits[place].code + row.wrap; };
    const auto near_shift = [&](int place) { return ShiftCode::shift_of(near_code(place)); };
    const auto any_shift = [&](int place) { return shift_of(row, hits[place]); };
    if (out.compact.field_bits == 0) {
      share.store(out.neighbors + begin, size, [&](int place) { return atom_of(hits[place]); });
    } else {
      bool fit = true;
      const auto store_words = [&](auto shift_at) {
        share.store(out.neighbors + begin, size, [&](int place) {
          fit &= out.compact.fits(shift_at(place));
          return out.compact.word(atom_of(hits[place]), shift_at(place));
        });
      };
      any_far ? store_words(any_shift) : store_words(near_shift);
      if (!fit) {
        status->faults.compact_row.report(row.atom);
        store_words([](int /*place*/) { return Vec3i{}; });  // a shift that spilled over would have spoilt the index
      }
    }
    if (out.shifts != nullptr && any_far) share.store(out.shifts + begin, size, any_shift);
    if (out.shifts != nullptr && !any_far) {
      share.store_triples(
          out.shifts + begin, size,
          [&](int place, unsigned axis) { return ShiftCode::component_of(near_code(place), axis); }, near_shift);
    }
    if (out.centers != nullptr) share.store(out.centers + begin, size, [&](int /*place*/) { return row.atom; });
    if constexpr (Sited) out.store_geometry(begin, size, share, [&](int place) { return vector_of(row, hits[place]); });
  }

  /// How far the last search wrote a row of a matrix.
  [[nodiscard]] LANEWISE_HOST_DEVICE int old_length(const Row& row) const {
    return fresh || out.stride == 0 ? out.stride : out.counts[row.atom];
  }

  /// Ends a row of `count` hits.
  template <class Share>
  LANEWISE_HOST_DEVICE void close(const Row& row, int count, int old_length, Share share) const {
    if (out.offsets != nullptr) return;
    count = smaller(count, rules.nearest);
    if (share.leads()) {
      out.counts[row.atom] = only_counts() ? count : smaller(count, out.stride);
      if (count > out.stride && count > load_relaxed(&status->longest_row)) atomic_max(&status->longest_row, count);
    }
    // Padding goes up to what the last search wrote, and on to the end of a sector, which spares the memory a read.
    const int padding = smaller((larger(count, old_length) + 7) & -8, out.stride) - count;
    if (padding <= 0) return;
    const std::int64_t begin = out.row_begin(row.atom) + count;
    share.store(out.neighbors + begin, padding, [](int /*place*/) { return -1; });
    if (out.shifts != nullptr) share.store(&out.shifts[begin].x, 3 * padding, [](int /*word*/) { return 0; });
    if constexpr (Sited) out.store_geometry(begin, padding, share, [](int /*place*/) { return Vec3d{}; });
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE int atom_of(Hit hit) const {
    return Sited ? space.points.order[hit.index] : hit.index;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3i shift_of(const Row& row, Hit hit) const {
    if (hit.code < ShiftCode::far && row.wrap != -ShiftCode::far) [[likely]]
      return ShiftCode::shift_of(hit.code + row.wrap);
    const Vec3i own = row.wrap == -ShiftCode::far ? space.queries.far_wraps[row.atom]
                                                  : ShiftCode::shift_of(ShiftCode::zero + row.wrap);
    return ShiftCode::shift_of(hit.code) + own -
           (hit.code >= ShiftCode::far ? space.points.far_wraps[atom_of(hit)] : Vec3i{});
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d vector_of(const Row& row, Hit hit) const {
    return pair_vector(Sited ? space.queries.sites[row.sorted].position : space.queries.input.position(row.atom),
                       Sited ? space.points.sites[hit.index].position : space.points.input.position(hit.index),
                       shift_of(row, hit), row.grid->cell);
  }
};

}  // namespace lanewise::detail
