/// @file
/// A neighbour list in device memory, as kernels and host code read it.
#pragma once

#include <cstdint>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise {

/// The word of the compact layout: the neighbour's index above three fields for its shift. The fields share the bits
/// that the index does not need: 4 each for a million atoms, and so shifts from -8 to 7.
struct CompactCode {
  int field_bits = 0;  ///< 0 if the list is not compact

  [[nodiscard]] LANEWISE_HOST_DEVICE int index(int word) const {
    return static_cast<int>(static_cast<unsigned>(word) >> 3 * field_bits);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3i shift(int word) const {
    const int mask = (1 << field_bits) - 1;
    return {(word >> 2 * field_bits & mask) - bias(), (word >> field_bits & mask) - bias(), (word & mask) - bias()};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool fits(Vec3i shift) const {
    return static_cast<unsigned>((shift.x + bias()) | (shift.y + bias()) | (shift.z + bias())) >> field_bits == 0;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE int word(int index, Vec3i shift) const {
    const auto append = [&](unsigned high, int field) { return (high << field_bits) + (field + bias()); };
    return static_cast<int>(append(append(append(index, shift.x), shift.y), shift.z));
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE int bias() const { return (1 << field_bits) / 2; }
};

/// One neighbour of an atom i. What the list does not hold is zero.
template <class Real>
struct Neighbor {
  int index;          ///< j
  Vec3i shift;        ///< S, in cell vectors
  Vec3<Real> vector;  ///< r_j - r_i + S . cell
  Real distance;
};

/// Plain pointers into a list; those of arrays that were not asked for are null. Row i has `counts[i]` entries from
/// `row_begin(i)` on. The rest of a matrix row is padding: -1 in `neighbors`, and zeros elsewhere.
template <class Real>
struct NeighborView {
  int rows = 0;
  int stride = 0;            ///< the columns of a matrix; 0 in the other layouts
  std::int64_t entries = 0;  ///< in each array: the pairs, or rows x stride. In a graph's view, the capacity.
  const int* counts = nullptr;
  const std::int64_t* offsets = nullptr;  ///< rows + 1 of them; null for a matrix
  const int* centers = nullptr;           ///< each entry's i, in the layout `pairs`
  const int* neighbors = nullptr;         ///< each entry's j, or its word in the layout `compact`
  const Vec3i* shifts = nullptr;
  const Vec3<Real>* vectors = nullptr;
  const Real* distances = nullptr;
  CompactCode compact;

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t row_begin(int row) const {
    return offsets != nullptr ? offsets[row] : std::int64_t{row} * stride;
  }

  /// The entries of a row that may be read: none while compressed rows have outgrown their arrays.
  [[nodiscard]] LANEWISE_HOST_DEVICE int row_size(int row) const {
    if (offsets == nullptr) return smaller(counts[row], stride);
    return offsets[rows] > entries ? 0 : counts[row];
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Neighbor<Real> at(std::int64_t entry) const {
    const int word = neighbors[entry];
    return {compact.index(word), shifts != nullptr ? shifts[entry] : compact.shift(word),
            vectors != nullptr ? vectors[entry] : Vec3<Real>{}, distances != nullptr ? distances[entry] : 0};
  }

  /// Calls `visit(Neighbor<Real>)` for the neighbours of an atom, in any layout. If `sharers` threads share the row,
  /// each passes its own number as `share`.
  template <class Visit>
  LANEWISE_HOST_DEVICE void for_each_neighbor(int row, Visit visit, int share = 0, int sharers = 1) const {
    const std::int64_t begin = row_begin(row);
    const int size = row_size(row);
    for (int place = share; place < size; place += sharers) visit(at(begin + place));
  }
};

}  // namespace lanewise
