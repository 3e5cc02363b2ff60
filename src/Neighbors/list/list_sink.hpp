/// @file
/// From hits to the entries of a NeighborList: the exact test, the filters, the sort keys and the stores.
#pragma once

#include <lanewise/Neighbors/neighbor_view.hpp>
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
      return systems.found() | atoms.found() | queries.found() | compact_row.found();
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

  /// Stores an entry's vector and distance through `store(array, place, triple)`.
  template <class Store>
  LANEWISE_HOST_DEVICE void store_geometry(std::int64_t begin, int place, Vec3d vector, bool wanted,
                                           Store store) const {
    const auto as = [&]<class Real>(Real) {
      if (vectors != nullptr) store(static_cast<Vec3<Real>*>(vectors) + begin, place, vector.as<Real>());
      if (distances != nullptr && wanted)
        static_cast<Real*>(distances)[begin + place] = static_cast<Real>(length(vector));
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

/// `Detailed` is false where only indices and shifts are stored, which leaves a kernel far more registers.
template <bool Detailed>
struct ListSink {
  static constexpr bool exact = true;

  struct Row {
    const Grid* grid;
    std::int64_t begin;
    int sorted;
    int atom;
    Vec3i wrap;
    int dirty;  ///< a matrix row is padding from here on
  };

  SearchSpace space;
  PairRules rules;
  ListArrays out;
  ListStatus* status;
  bool fresh;  ///< the matrix holds no padding yet

  [[nodiscard]] LANEWISE_HOST_DEVICE bool idle() const {
    const ListStatus::AllFaults& faults = status->faults;
    return faults.systems.found() | faults.atoms.found() | faults.queries.found() |
           (out.offsets != nullptr && status->pairs > out.capacity);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool filters() const {
    return rules.type_cutoff_squares != nullptr || rules.excluding_atoms > 0;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Row open(int sorted, const Grid& grid) const {
    const int atom = space.queries.points[sorted].atom;
    const int wrap = space.queries.wraps[sorted];
    return {&grid,
            out.offsets != nullptr ? out.offsets[atom] : std::int64_t{atom} * out.stride,
            sorted,
            atom,
            wrap == -ShiftCode::far ? space.queries.far_wraps[sorted] : ShiftCode::shift_of(ShiftCode::zero + wrap),
            fresh || out.stride == 0 ? out.stride : out.counts[atom]};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool halves() const { return rules.half; }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool in_half(const Row& row, Hit hit) const {
    // Between an atom and its own image the wrap cancels, and the image alone is the shift.
    return hit.sorted == row.sorted ? hit.code + space.points.wraps[hit.sorted] > ShiftCode::zero
                                    : space.points.order[hit.sorted] > row.atom;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool accepts(const Row& row, Hit hit) const {
    const Site own = space.queries.site(row.sorted);
    const Site other = space.points.site(hit.sorted);
    const double limit = rules.type_cutoff_squares != nullptr
                             ? rules.type_cutoff_squares[own.type * rules.types + other.type]
                             : rules.cutoff_square;
    return square_of(pair_vector(own.position, other.position, shift_of(row, hit), row.grid->cell)) < limit &&
           !rules.excludes(row.atom, other.atom, space.same_set);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint32_t key(const Row& row, Hit hit, SortKey which) const {
    if (which == shift_key) return hit.code;  // it only orders the images of one atom
    if (!Detailed || which == index_key) return space.points.order[hit.sorted];
    return static_cast<std::uint32_t>(reinterpret<std::uint64_t>(square_of(vector_of(row, hit))) >>
                                      (which == distance_key ? 32 : 0));
  }

  /// Padding goes up to what the last search wrote, and on to the end of a sector, which spares the memory a read.
  [[nodiscard]] LANEWISE_HOST_DEVICE int write_end(const Row& row, int count, bool last) const {
    if (out.neighbors == nullptr) return 0;
    if (out.offsets != nullptr) return count;
    return smaller(last ? (larger(count, row.dirty) + 7) & -8 : count, out.stride);
  }

  template <class Store>
  LANEWISE_HOST_DEVICE void write(const Row& row, int place, Hit hit, bool is_hit, bool wanted, Store store) const {
    int word = is_hit ? space.points.order[hit.sorted] : -1;
    const Vec3i shift = is_hit ? shift_of(row, hit) : Vec3i{};
    if (out.compact.field_bits != 0 && is_hit) {
      if (!out.compact.fits(shift)) status->faults.compact_row.report(row.atom);
      word = out.compact.word(word, out.compact.fits(shift) ? shift : Vec3i{});
    }
    if (wanted) out.neighbors[row.begin + place] = word;
    if (out.shifts != nullptr) store(out.shifts + row.begin, place, shift);
    if constexpr (Detailed) {
      if (out.centers != nullptr && wanted) out.centers[row.begin + place] = row.atom;
      if (out.vectors != nullptr || out.distances != nullptr)
        out.store_geometry(row.begin, place, is_hit ? vector_of(row, hit) : Vec3d{}, wanted, store);
    }
  }

  LANEWISE_HOST_DEVICE void close(const Row& row, int count) const {
    count = smaller(count, rules.nearest);
    if (out.offsets != nullptr) return;
    out.counts[row.atom] = out.neighbors != nullptr ? smaller(count, out.stride) : count;
    if (count > out.stride && count > load_relaxed(&status->longest_row)) atomic_max(&status->longest_row, count);
  }

 private:
  /// The same bits wherever it is inlined, so that both ends of a pair, and all platforms, agree.
  LANEWISE_HOST_DEVICE static double square_of(Vec3d v) { return std::fma(v.z, v.z, std::fma(v.y, v.y, v.x * v.x)); }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3i shift_of(const Row& row, Hit hit) const {
    const Vec3i shift = ShiftCode::shift_of(hit.code) + row.wrap;
    if ((hit.code & ShiftCode::far) == 0) [[likely]]
      return shift;
    return shift - space.points.far_wraps[hit.sorted];
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d vector_of(const Row& row, Hit hit) const {
    return pair_vector(space.queries.sites[row.sorted].position, space.points.sites[hit.sorted].position,
                       shift_of(row, hit), row.grid->cell);
  }
};

}  // namespace lanewise::detail
