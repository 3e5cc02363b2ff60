/// @file
/// From hits to the entries of a NeighborList: the exact test, the filters, the sort keys and the stores.
#pragma once

#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Neighbors/neighbor_view.hpp>
#include <lanewise/Neighbors/search/exclusions.hpp>
#include <lanewise/Neighbors/search/sink.hpp>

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

  /// Stores the vectors and distances of `size` entries from `begin` on, and zeros up to `end`.
  template <class Share, class VectorAt>
  LANEWISE_HOST_DEVICE void store_geometry(std::int64_t begin, int size, int end, Share share,
                                           VectorAt vector_at) const {
    const auto as = [&]<class Real>(Real) {
      share.for_each(end, [&](int place) {
        const Vec3d vector = place < size ? vector_at(place) : Vec3d{};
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
  ExclusionView exclusions;
  int nearest;  ///< INT_MAX for all
  bool half;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool filters() const {
    return type_cutoff_squares != nullptr || exclusions.atoms > 0;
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

  struct alignas(16) Row {
    int wrap;  ///< ShiftCode::of_wrap
    int atom;
    int sorted;
    int system;
  };

  /// Long stores spare the cache requests.
  LANEWISE_HOST_DEVICE static constexpr int sharers(int lanes) { return smaller(lanes, 16); }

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

  [[nodiscard]] LANEWISE_HOST_DEVICE Row open(int sorted) const {
    const int atom = space.queries.points[sorted].atom;
    out.offsets != nullptr ? prefetch(out.offsets + atom) : prefetch(out.counts + atom);
    return {space.queries.wraps[sorted], atom, sorted, space.queries.system_of(sorted)};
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
      if (rules.exclusions.excludes(row.atom, other->atom, space.same_set)) return false;
      if (rules.type_cutoff_squares != nullptr)
        return square < rules.type_cutoff_squares[space.queries.sites[row.sorted].type * rules.types + other->type];
    }
    return square < rules.cutoff_square;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::uint32_t key(const Row& row, Hit hit, SortKey which) const {
    if (which == shift_key) return hit.code;  // it only orders the images of one atom
    if (!Sited || which == index_key) return atom_of(hit);
    return key_of(vector_of(row, hit), which);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool precedes(const Row& row, Hit a, Hit b, SortKey last_key) const {
    LANEWISE_NO_UNROLL
    for (int which = last_key; which >= 0; --which) {
      const std::uint32_t first = key(row, a, static_cast<SortKey>(which));
      const std::uint32_t second = key(row, b, static_cast<SortKey>(which));
      if (first != second) return first < second;
    }
    return false;
  }

  /// Calls `visit(key_at)` with key() as a function of the hit. In the usual cases it has no branch, so that the waits
  /// of several calls overlap. `visit_slowly` serves the others.
  template <class Visit, class VisitSlowly>
  LANEWISE_DEVICE void with_keys(const Row& row, SortKey which, bool far, Visit visit, VisitSlowly visit_slowly) const {
    if constexpr (Sited) {
      if (which == distance_key && !far) {
        const Vec3d own = space.queries.sites[row.sorted].position;
        const Mat3<double> cell = space.grids[row.system].cell;
        return visit([&](Hit hit) {
          const Vec3i shift = ShiftCode::shift_of(hit.code + row.wrap);
          return key_of(pair_vector(own, space.points.sites[hit.index].position, shift, cell), distance_key);
        });
      }
    }
    if (which == index_key) return visit([&](Hit hit) { return key(row, hit, index_key); });
    visit_slowly([&](Hit hit) { return key(row, hit, which); });
  }

  /// Where `size` hits go from place `first` of a row on. The `last` ones end the row.
  [[nodiscard]] LANEWISE_HOST_DEVICE Piece place(const Row& row, int first, int size, bool last) const {
    const std::int64_t begin = out.row_begin(row.atom) + first;
    if (out.offsets != nullptr) return {begin, size, size};
    const int old_length = fresh || out.stride == 0 || !last ? out.stride : out.counts[row.atom];
    const int count = smaller(first + size, rules.nearest);
    if (last) {
      out.counts[row.atom] = only_counts() ? count : smaller(count, out.stride);
      if (count > out.stride && count > load_relaxed(&status->longest_row)) atomic_max(&status->longest_row, count);
    }
    // Padding goes up to what the last search wrote, and on to the end of a sector, which spares the memory a read.
    const int end = last ? (larger(count, old_length) + 7) & -8 : count;
    return {begin, smaller(count, out.stride) - first, smaller(end, out.stride) - first};
  }

  /// Fills one array after the other, which keeps the choices out of the loops.
  template <class ForEachPiece>
  LANEWISE_HOST_DEVICE void write(ForEachPiece for_each_piece, ShiftSpread spread) const {
    if (only_counts()) return;
    const auto store = [&]<int Turns, class T>(Unrolled<Turns>, T* array, T padding, auto value_of) {
      for_each_piece([&](const Row& row, const Piece& piece, auto hit_at, auto share) {
        share.template store<Turns>(array + piece.begin, piece.size, piece.end, padding,
                                    [&](int place) { return value_of(row, hit_at(place)); });
      });
    };
    const auto near_shift = [](const Row& row, Hit hit) { return ShiftCode::shift_of(hit.code + row.wrap); };
    const auto any_shift = [&](const Row& row, Hit hit) { return shift_of(row, hit); };
    const auto store_words = [&](auto turns, auto shift_at) {
      store(turns, out.neighbors, -1, [&](const Row& row, Hit hit) {
        const Vec3i shift = shift_at(row, hit);
        if (out.compact.fits(shift)) [[likely]]
          return out.compact.word(atom_of(hit), shift);
        status->faults.compact_row.report(row.atom);
        return out.compact.word(atom_of(hit), {});  // a shift that spilled over would spoil the index
      });
    };
    if (out.compact.field_bits == 0 || spread.none()) {
      const unsigned unit = 1U << 3 * out.compact.field_bits;
      const unsigned unshifted = out.compact.word(0, {});
      store(Unrolled<4>{}, out.neighbors, -1,
            [&](const Row& /*row*/, Hit hit) { return static_cast<int>(atom_of(hit) * unit + unshifted); });
    } else {
      spread.far() ? store_words(Unrolled<1>{}, any_shift) : store_words(Unrolled<1>{}, near_shift);
    }

    if (out.shifts != nullptr && spread.none()) {
      for_each_piece([&](const Row& /*row*/, const Piece& piece, auto /*hit_at*/, auto share) {
        share.template store<12>(&out.shifts[piece.begin].x, 0, 3 * piece.end, 0, [](int /*word*/) { return 0; });
      });
    } else if (out.shifts != nullptr && spread.far()) {
      store(Unrolled<1>{}, out.shifts, Vec3i{}, any_shift);
    } else if (out.shifts != nullptr) {
      for_each_piece([&](const Row& row, const Piece& piece, auto hit_at, auto share) {
        share.store_triples(out.shifts + piece.begin, piece.size, piece.end, [&](int place, unsigned axis) {
          return ShiftCode::component_of(hit_at(place).code + row.wrap, axis);
        });
      });
    }
    if (out.centers != nullptr)
      store(Unrolled<4>{}, out.centers, 0, [](const Row& row, Hit /*hit*/) { return row.atom; });
    if (Sited && (out.vectors != nullptr || out.distances != nullptr)) {
      for_each_piece([&](const Row& row, const Piece& piece, auto hit_at, auto share) {
        out.store_geometry(piece.begin, piece.size, piece.end, share,
                           [&](int place) { return vector_of(row, hit_at(place)); });
      });
    }
  }

 private:
  template <int Turns>
  using Unrolled = std::integral_constant<int, Turns>;

  LANEWISE_HOST_DEVICE static std::uint32_t key_of(Vec3d vector, SortKey which) {
    return static_cast<std::uint32_t>(reinterpret<std::uint64_t>(square_of(vector)) >>
                                      (which == distance_key ? 32 : 0));
  }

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
                       shift_of(row, hit), space.grids[row.system].cell);
  }
};

}  // namespace lanewise::detail
