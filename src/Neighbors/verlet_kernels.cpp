#include <lanewise/Neighbors/search/cpu_search.hpp>
#include <lanewise/Neighbors/search/warp_search.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {
namespace {

using detail::Hit;

struct VerletSink {
  static constexpr bool exact = false;
  static constexpr bool wants_sorted_index = true;
  using Row = int;

  VerletView list;
  VerletStatus* status;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool idle() const { return status->bad_atom.found(); }
  [[nodiscard]] LANEWISE_HOST_DEVICE static Row open(int atom, const detail::Grid& /*grid*/) { return atom; }

  [[nodiscard]] LANEWISE_HOST_DEVICE static constexpr bool only_counts() { return false; }

  [[nodiscard]] LANEWISE_HOST_DEVICE static constexpr int old_length(Row /*atom*/) { return 0; }

  template <class Hits, class Share>
  LANEWISE_HOST_DEVICE void write(Row atom, int first, const Hits& hits, int size, Share share,
                                  bool /*any_far*/) const {
    size = smaller(size, list.capacity - first);
    share.for_each(size, [&](int place) { entry(list.neighbors, atom, first + place) = hits[place].index; });
    if (list.images != nullptr)
      share.for_each(size, [&](int place) { entry(list.images, atom, first + place) = hits[place].code; });
  }

  /// The last quad is filled up, so that readers can fetch all four atoms.
  template <class Share>
  LANEWISE_HOST_DEVICE void close(Row atom, int count, int /*old_length*/, Share share) const {
    struct Padding {
      int atom;
      LANEWISE_HOST_DEVICE Hit operator[](int /*place*/) const { return {atom, 0}; }
    };
    write(atom, count, Padding{atom}, -count & 3, share, false);
    if (!share.leads()) return;
    list.counts[atom] = smaller(count, list.capacity);
    if (count > list.capacity && count > load_relaxed(&status->needed_capacity))
      atomic_max(&status->needed_capacity, count);
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE int& entry(EntryQuad* array, Row atom, unsigned place) const {
    return array[list.quad(atom, static_cast<int>(place / 4))].entry[place % 4];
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
    // Eight queries share a tile's fetches more widely, and four give a small system more warps.
    constexpr int buffered_hits = 64;
    if (atoms_ < stream.device().multiprocessors * 128)
      return detail::launch_warp_search<P, 4>(stream, space, sink, buffered_hits);
    detail::launch_warp_search<P, 8>(stream, space, sink, buffered_hits);
  }
}

template void VerletList::search_on<compiled_platform>(Stream&, VerletStatus*);

}  // namespace lanewise
