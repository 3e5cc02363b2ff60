/// @file
/// Atoms sorted into the bins of their systems' grids.
#pragma once

#include <climits>
#include <optional>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Neighbors/search/plan_grid.hpp>

namespace lanewise::detail {

/// The most atoms in a search.
inline constexpr int max_search_atoms = 1 << 29;
inline constexpr int max_search_systems = 1 << 24;

/// The most atoms in a system of a batch that a small block bins alone.
inline constexpr int most_atoms_in_small_system = 1024;
/// The CPU's vectors read up to this many sorted atoms past a run.
inline constexpr int max_overread = 8;

/// The first index from `begin` on at which a rising array reaches `value`. More `Ways` take more loads, but fewer
/// waits.
template <unsigned Ways = 2, class T>
LANEWISE_HOST_DEVICE int lower_bound(const T* array, int begin, int end, T value) {
  for (unsigned count = larger(end - begin, 0); count > 0;) {
    const unsigned step = count / Ways + 1;
    unsigned passed = 0;
    LANEWISE_UNROLL
    for (unsigned way = 1; way < Ways; ++way) {
      const unsigned through = way == 1 ? step : smaller(way * step, count);
      passed = array[begin + through - 1] < value ? through : passed;
    }
    begin += static_cast<int>(passed);
    count = smaller(step - 1, count - passed);
  }
  return begin;
}

/// Atoms as the user gave them, in device memory.
struct AtomInput {
  const void* positions = nullptr;
  bool is_double = false;
  int count = 0;
  const int* offsets = nullptr;  ///< of each system and the end; null for one system
  const int* types = nullptr;
  int type_count = 0;

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d position(int atom) const {
    return is_double ? static_cast<const Vec3d*>(positions)[atom]
                     : static_cast<const Vec3f*>(positions)[atom].as<double>();
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE const void* address_of(int atom) const {
    return static_cast<const std::byte*>(positions) + atom * (is_double ? sizeof(Vec3d) : sizeof(Vec3f));
  }
  [[nodiscard]] LANEWISE_HOST_DEVICE int type(int atom) const { return types != nullptr ? types[atom] : 0; }
};

/// An atom as the inner loops see it.
struct alignas(16) Point {
  Vec3f local;
  int atom;  ///< its number in the input
};

/// A copy of an atom's input, in sorted order.
struct alignas(16) Site {
  Vec3d position;
  int atom;
  int type;
};

/// Sorted atoms in device memory. Each system's atoms keep their range of indices.
struct BinsView {
  AtomInput input;
  int* order;  ///< the input number of each
  Point* points;
  int* wraps;        ///< ShiftCode::of_wrap of each; may be null
  Vec3i* far_wraps;  ///< by input number, the wraps that are too far for that; the rest are not written
  Site* sites;       ///< may be null
  int* systems;      ///< the system of each; null for one system
  int* starts;       ///< for each table entry, its first atom; null if the atoms are never searched

  [[nodiscard]] LANEWISE_HOST_DEVICE int system_of(int index) const { return systems != nullptr ? systems[index] : 0; }
};

/// The grids of a search, in device memory.
struct Grids {
  Grid* grids;
  int count;
  std::optional<Grid> only;    ///< a single grid from the host, which binning stores in `grids`
  const GridFaults* refusals;  ///< if one is found, the grids cannot be used
  bool all_small = false;      ///< a system that is not small has been refused
};

class Bins {
 public:
  struct Contents {
    bool wraps;
    bool sites;
    bool starts;
  };

  /// Makes room for `input`, and returns where sort() will put it.
  const BinsView& prepare(Stream& stream, const AtomInput& input, int systems, Contents contents);

  /// Queues the sort. Atoms that have no place or no valid type are reported to `bad_atom`, in device memory.
  void sort(Stream& stream, const Grids& grids, AtomFaults* bad_atom);

  [[nodiscard]] const BinsView& view() const { return view_; }

 private:
  template <Platform P>
  void sort_on(Stream& stream, const Grids& grids, AtomFaults* bad_atom);

  BinsView view_{};
  Buffer<unsigned> keys_;
  Buffer<int> order_;
  Buffer<Point> points_;
  Buffer<int> wraps_;
  Buffer<Vec3i> far_wraps_;
  Buffer<Site> sites_;
  Buffer<int> systems_;
  Buffer<int> starts_;
};

/// The request for a device whose memory must hold `pair_bytes` for each pair; 0 if few of them are kept.
GridRequest grid_request(const Device& device, double cutoff, std::size_t pair_bytes);

/// plan_grid() for one system on the host.
/// @throws InvalidInput saying what is wrong with the cell.
Grid plan_grid_or_throw(const Cell& cell, const GridRequest& request, int atoms, int queries);

}  // namespace lanewise::detail
