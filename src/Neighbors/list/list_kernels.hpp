/// @file
/// The device's work for a NeighborList, compiled for each platform.
#pragma once

#include <lanewise/Neighbors/list/list_sink.hpp>

namespace lanewise::detail {

/// The cells of an update.
struct CellInput {
  Cell only;
  const Cell* each;  ///< in device memory; null if `only` holds
  int systems;

  [[nodiscard]] LANEWISE_HOST_DEVICE Cell of(int system) const { return each != nullptr ? each[system] : only; }
};

/// How a system's cell has changed since its search.
struct Strain {
  Mat3<double> map;    ///< an atom that follows the cell moves by `map.combine(position at the search)`
  Mat3<double> cell;   ///< the vectors now, zero on open axes
  double free_square;  ///< an atom may stray this far from there, squared; negative if the list is stale anyway
};

/// Everything that one update works on.
struct ListJob {
  ListSink<true> sink;
  CellInput cells;
  Grid* grids;
  Strain* strains;
};

template <Platform P>
struct ListKernels {
  /// Checks the offsets and lays out each system's grid.
  static void plan(Stream& stream, const ListJob& job, const GridRequest& request);
  /// Notes the number of pairs, once the offsets are known.
  static void note_total(Stream& stream, const ListJob& job);
  /// Sets `searching` if the list might lack a pair within the cutoff.
  static void decide(Stream& stream, const ListJob& job, double cutoff, double skin);
  /// Recomputes the vectors and distances, unless `searching`.
  static void refresh(Stream& stream, const ListJob& job);
};

/// Searches into rows of at most about `longest` entries.
template <Platform P>
void search_as_found(Stream& stream, const ListSink<true>& sink, int longest);

template <Platform P>
void search_sorted(Stream& stream, const ListSink<true>& sink, int longest, SortKey last_key);

/// On a GPU, takes the queries with few atoms around them, and marks them as served. It goes before the others.
template <Platform P>
void search_sparse(Stream& stream, const ListSink<true>& sink, std::optional<SortKey> last_key);

/// Calls `visitor` with the leanest sink that does the job.
template <class Visitor>
void visit_sink(const ListSink<true>& sink, bool needs_distances, Visitor visitor) {
  if (needs_distances || sink.filters() || sink.out.vectors != nullptr || sink.out.distances != nullptr)
    return visitor(sink);
  visitor(ListSink<false>{sink.space, sink.rules, sink.out, sink.status, sink.fresh});
}

}  // namespace lanewise::detail
