/// @file
/// Neighbour lists for any cell, on any platform.
///
/// (i, j, S) is in the full list when |r_j - r_i + S . cell| < cutoff, except for i = j with S = 0. Positions count as
/// given, not wrapped. Whatever their type, the list is the one that float64 arithmetic gives, and exactly symmetric.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/stream.hpp>
#include <lanewise/Neighbors/cell.hpp>
#include <lanewise/Neighbors/neighbor_view.hpp>

namespace lanewise {

/// How the entries are stored.
enum class ListLayout {
  rows,     ///< compressed rows: `offsets` and `neighbors`
  pairs,    ///< the same with `centers`, so that entry e is the pair (centers[e], neighbors[e])
  matrix,   ///< rows padded to one length, found in a single pass
  compact,  ///< a matrix with one word for each pair and its shift: see CompactCode
};

/// The order within a row. Each is the same from run to run on one device; the sorted ones on every device.
enum class RowOrder {
  as_found,
  by_index,     ///< by j, then by the shift's x, y and z
  by_distance,  ///< and where distances tie, by index
};

/// What a NeighborList holds.
struct NeighborOptions {
  double cutoff = 0;  ///< leave it 0 with `type_cutoffs`
  /// The list takes pairs up to cutoff + skin, and is searched again only when it might lack one within the cutoff.
  /// Vectors and distances are current after every update.
  double skin = 0;
  bool half = false;  ///< only i < j, and i = j where the first nonzero component of S is positive
  ListLayout layout = ListLayout::rows;
  RowOrder order = RowOrder::as_found;
  int nearest = 0;  ///< if positive, a row has at most this many entries: the first in the order by distance
  bool shifts = true;
  bool vectors = false;
  bool distances = false;
  std::vector<double> type_cutoffs = {};  ///< a square matrix by (type of i, type of j), row after row
  /// Pairs left out under every shift. Within one set either order will do; with queries, the query comes first.
  std::vector<std::array<int, 2>> exclusions = {};
};

/// Atoms in device memory.
template <class Real>
struct AtomSet {
  std::span<const Vec3<Real>> positions;
  std::span<const int> offsets = {};  ///< for a batch: where each system starts, from 0, and where the last one ends
  std::span<const int> types = {};    ///< for `type_cutoffs`
};

/// What to search. In a batch, atoms are numbered through all systems.
template <class Real>
struct NeighborInput {
  AtomSet<Real> atoms;
  /// One cell on the host, or a cell for each system in device memory, which a graph reads anew on every replay.
  std::variant<Cell, std::span<const Cell>> cells;
  /// If given, row i lists the `atoms` around query i, even one at the same place.
  std::optional<AtomSet<Real>> queries = {};
};

/// A list that outgrew its arrays inside NeighborList::enqueue(). They have grown: capture again, and repeat the work.
class ListOverflow : public Error {
 public:
  using Error::Error;
};

/// Gives device memory for one array of a view, aligned as a Buffer is. The list lets go of it when it grows or ends.
using ArrayAllocator = std::function<std::shared_ptr<std::byte>(std::size_t bytes)>;

namespace detail {
class ListBuilder;
}

/// A neighbour list that owns its memory. `Real` is float or double. A view stays valid until the next update() or
/// enqueue(); graphs stay valid until one of those, or result(), changes the size of something.
template <class Real>
class NeighborList {
 public:
  /// The arrays come from `allocate`, or else from the stream.
  /// @throws InvalidInput if the options are out of range or contradict each other.
  NeighborList(const Stream& stream, const NeighborOptions& options, ArrayAllocator allocate = {});
  NeighborList(NeighborList&&) noexcept;
  NeighborList& operator=(NeighborList&&) noexcept;
  ~NeighborList();

  /// Brings the list up to date, growing it if need be, and waits for it.
  /// @throws InvalidInput naming the cause, and the atom or system.
  NeighborView<Real> update(const NeighborInput<Real>& input);

  /// update() for one system.
  NeighborView<Real> update(std::span<const Vec3<Real>> positions, const Cell& cell) {
    return update({{positions}, cell});
  }

  /// Queues an update without waiting, so that a graph can capture it. One update() beforehand sizes the arrays.
  /// Kernels may use the view at once, and never read out of bounds, but their results count only if result() then
  /// succeeds.
  NeighborView<Real> enqueue(const NeighborInput<Real>& input);

  /// Waits, checks every update since the last check, and hands the list out.
  /// @throws InvalidInput as update() does, and ListOverflow.
  NeighborView<Real> result();

  /// Makes the next update search into new arrays, so that whoever shares the present ones with the ArrayAllocator
  /// can keep them.
  void renew_arrays();

  /// How many updates had to search, as of the last check.
  [[nodiscard]] std::int64_t searches() const;

 private:
  std::unique_ptr<detail::ListBuilder> builder_;
};

}  // namespace lanewise
