/// @file
/// The half list of an engine with long cutoffs: clusters of eight nearby atoms, each against single atoms.
///
/// A kernel keeps a cluster in registers, and fetches each entry once for up to eight pairs. The list takes about a
/// sixth of the memory of one with an entry for each pair.
#pragma once

#include <lanewise/Neighbors/search/exclusions.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {

/// The atoms from `cluster * size` on, in sorted order, form a cluster.
inline constexpr int cluster_size = 8;

/// Some of one cluster's entries.
struct alignas(8) ClusterTile {
  static constexpr int capacity = 192;

  int cluster;
  int size;
};

/// A sorted atom, and the members of the cluster that it is paired with.
struct ClusterEntry {
  static constexpr int atom_bits = 24;

  unsigned word;

  [[nodiscard]] LANEWISE_HOST_DEVICE unsigned atom() const { return word >> (32 - atom_bits); }
  [[nodiscard]] LANEWISE_HOST_DEVICE bool meets(int member) const { return (word & 1U << member) != 0; }
};

/// What a list knows of its cell, in device memory.
struct ClusterFrame {
  /// Images count up to this many cells either way along the axes of the search.
  static constexpr int reach_x = 3, reach_y = 3, reach_z = 2;
  static constexpr int images = (2 * reach_x + 1) * (2 * reach_y + 1) * (2 * reach_z + 1);
  static constexpr int no_shift = images / 2;

  struct alignas(16) FloatShift {
    Vec3f shift;
  };

  detail::Grid grid;  ///< `locate(position).wrap` is what the caller must take off each position
  Vec3d shifts[images];
  FloatShift float_shifts[images];
  detail::GridFaults no_faults;
  int tiles;  ///< in use; more than the capacity after an overflow

  /// What to add to an entry's wrapped position.
  template <class Real>
  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3<Real> shift(int image) const {
    if constexpr (sizeof(Real) == 4) {
      return FloatShift{float_shifts[image]}.shift;
    } else {
      return shifts[image];
    }
  }
};

/// A list in device memory. Tile t has the entries from `t * ClusterTile::capacity` on. What a tile holds is
/// reproducible, but the order of the tiles is not: sum their results in fixed point.
struct ClusterView {
  ClusterFrame* frame;
  ClusterTile* tiles;
  ClusterEntry* entries;
  std::uint8_t* images;
  int capacity;  ///< in tiles
  int atoms;
};

/// Holds once every pair within `reach` that is not excluded, and perhaps some within rounding beyond it. A build is
/// sort() and then search(), and stays on the stream.
class ClusterList {
 public:
  /// An exclusion applies to the pair as the positions give it, and not to its other images.
  /// @throws InvalidInput if the cell is singular or too small, or there are more than 2^24 atoms.
  ClusterList(Stream& stream, const Cell& cell, double reach, int atoms,
              std::span<const std::array<int, 2>> exclusions);

  /// Changes the cell of the next builds, those in graphs included.
  /// @throws InvalidInput as the constructor does.
  void set_cell(Stream& stream, const Cell& cell);

  /// Queues sorting the atoms; `order()[i]` is then the number of sorted atom i. The positions must stay as they are
  /// until the search has run.
  void sort(Stream& stream, std::span<const Vec3d> positions, VerletStatus* status);
  [[nodiscard]] const int* order() const { return bins_.view().order; }

  /// Queues filling the tiles. If they do not suffice, the status says how many are needed.
  void search(Stream& stream, VerletStatus* status);

  /// Makes room for that many tiles and some more. The tiles are lost, and views become invalid.
  void reserve(Stream& stream, int tiles);

  [[nodiscard]] const ClusterView& view() const { return view_; }

 private:
  template <Platform P>
  void search_on(Stream& stream, VerletStatus* status);

  double reach_;
  detail::Exclusions exclusions_;
  detail::Bins bins_;
  Buffer<ClusterFrame> frame_;
  Buffer<ClusterTile> tiles_;
  Buffer<ClusterEntry> entries_;
  Buffer<std::uint8_t> images_;
  ClusterView view_{};
};

}  // namespace lanewise
