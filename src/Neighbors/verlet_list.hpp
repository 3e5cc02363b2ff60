/// @file
/// The neighbour list of an engine that keeps its atoms in the list's spatial order.
#pragma once

#include <lanewise/Neighbors/search/bins.hpp>

namespace lanewise {

/// Four consecutive entries of a row, which a thread reads with one load.
struct alignas(16) EntryQuad {
  int entry[4];
};

/// A full list in device memory. Its atoms are numbered in sorted order and wrapped into the cell.
struct VerletView {
  int* counts;
  EntryQuad* neighbors;
  EntryQuad* images;  ///< biased ShiftCodes; null where the nearest image is the only one
  int capacity;       ///< of a row
  int atom_stride;
  int quad_stride;

  /// The index of an atom's quad. A GPU interleaves the rows, so that its lanes read side by side.
  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t quad(int atom, int number) const {
    return std::int64_t{atom} * atom_stride + std::int64_t{number} * quad_stride;
  }
};

/// What a build found wrong, in device memory. It stays set until the host clears it.
struct VerletStatus {
  detail::AtomFaults bad_atom;  ///< a position without a place
  int needed_capacity;          ///< nonzero if a row did not fit

  [[nodiscard]] LANEWISE_HOST_DEVICE bool usable() const { return !bad_atom.found() && needed_capacity == 0; }
};

/// Holds every pair within `reach`, and perhaps some within rounding beyond it. A build is sort(), then the caller's
/// own kernel that moves its atoms into the new order, then search(). All of it stays on the stream.
class VerletList {
 public:
  /// @throws InvalidInput if the cell is singular or too small.
  VerletList(Stream& stream, const Cell& cell, double reach, int atoms, bool force_images);

  /// Whether entries carry images. If not, no two images of an atom are ever within reach of another.
  [[nodiscard]] bool has_images() const { return has_images_; }

  /// The grid: `locate(position).wrap` is what the caller must take off each position.
  [[nodiscard]] const detail::Grid& grid() const { return grid_; }

  /// Queues sorting the atoms; `order()[i]` is then the old number of atom i.
  void sort(Stream& stream, std::span<const Vec3d> positions, VerletStatus* status);
  [[nodiscard]] const int* order() const { return bins_.view().order; }

  /// Queues filling the rows.
  void search(Stream& stream, VerletStatus* status);

  /// Makes room for rows of `entries` and some more. The rows are lost, and views become invalid.
  void reserve(Stream& stream, int entries);

  [[nodiscard]] const VerletView& view() const { return view_; }

 private:
  template <Platform P>
  void search_on(Stream& stream, VerletStatus* status);

  int atoms_;
  detail::Grid grid_;
  bool has_images_;
  Buffer<detail::Grid> stored_grid_;
  detail::Bins bins_;
  Buffer<int> counts_;
  Buffer<EntryQuad> neighbors_;
  Buffer<EntryQuad> images_;
  VerletView view_{};
};

}  // namespace lanewise
