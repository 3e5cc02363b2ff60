#include <lanewise/Neighbors/search/cpu_search.hpp>
#include <lanewise/Neighbors/search/warp_search.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {
namespace {

using detail::Hit;
using detail::Piece;

struct VerletSink {
  static constexpr bool exact = false;
  static constexpr bool wants_sorted_index = true;
  using Row = int;

  VerletView list;
  VerletStatus* status;

  /// One for each entry of a quad.
  LANEWISE_HOST_DEVICE static constexpr int sharers(int /*lanes*/) { return 4; }

  [[nodiscard]] LANEWISE_HOST_DEVICE bool idle() const { return status->bad_atom.found(); }
  [[nodiscard]] LANEWISE_HOST_DEVICE static constexpr bool only_counts() { return false; }
  [[nodiscard]] LANEWISE_HOST_DEVICE static Row open(int atom) { return atom; }

  [[nodiscard]] LANEWISE_HOST_DEVICE Piece place(Row atom, int first, int size, bool last) const {
    const int count = first + size;
    if (last) {
      list.counts[atom] = smaller(count, list.capacity);
      if (count > list.capacity && count > load_relaxed(&status->needed_capacity))
        atomic_max(&status->needed_capacity, count);
    }
    // The last quad is filled up, so that readers can fetch all four atoms.
    return {first, size, smaller(last ? round_up(count, 4) : count, list.capacity) - first};
  }

  template <class ForEachPiece>
  LANEWISE_HOST_DEVICE void write(ForEachPiece for_each_piece, detail::ShiftSpread /*spread*/) const {
    const auto store = [&](EntryQuad* array, auto value_of) {
      for_each_piece([&]<class Share>(Row atom, const Piece& piece, auto hit_at, Share share) {
        if (share.own >= piece.end) return;
        const auto first = static_cast<unsigned>(piece.begin + share.own);
        int* entry = &array[list.quad(atom, static_cast<int>(first / 4))].entry[first % 4];
        const std::int64_t step = Share::sharers == 1 ? 1 : std::int64_t{4} * list.quad_stride;
        share.template for_each<4>(piece.end, [&](int place) {
          *entry = value_of(place < piece.size ? hit_at(place) : Hit{atom, 0});
          entry += step;
        });
      });
    };
    store(list.neighbors, [](Hit hit) { return hit.index; });
    if (list.images != nullptr) store(list.images, [](Hit hit) { return hit.code; });
  }
};

}  // namespace

template <Platform P>
void VerletList::search_on(Stream& stream, VerletStatus* status) {
  const detail::SearchSpace space{stored_grid_.data(), bins_.view(), bins_.view(), true};
  const VerletSink sink{view_, status};
  if constexpr (P == Platform::cpu) {
    detail::launch_cpu_search(stream, space, sink);
  } else {
    const int buffered_hits = 104;
    if (detail::suits_wide_tiles(stream.device(), atoms_))
      return detail::launch_warp_search<P, 16>(stream, space, sink, buffered_hits);
    detail::launch_warp_search<P, 4>(stream, space, sink, buffered_hits);
  }
}

template void VerletList::search_on<compiled_platform>(Stream&, VerletStatus*);

}  // namespace lanewise
