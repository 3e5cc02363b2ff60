#include <lanewise/Neighbors/search/cpu_search.hpp>
#include <lanewise/Neighbors/search/warp_search.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {
namespace {

using detail::Hit;

struct VerletSink {
  static constexpr bool exact = false;
  using Row = int;

  VerletView list;
  VerletStatus* status;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool idle() const { return status->bad_atom.found(); }
  [[nodiscard]] LANEWISE_HOST_DEVICE static Row open(int atom, const detail::Grid& /*grid*/) { return atom; }

  /// The last quad is filled up, so that readers can fetch all four atoms.
  [[nodiscard]] LANEWISE_HOST_DEVICE int write_end(Row /*atom*/, int count, bool last) const {
    return smaller(last ? round_up(count, 4) : count, list.capacity);
  }

  template <class Store>
  LANEWISE_HOST_DEVICE void write(Row atom, unsigned place, Hit hit, bool is_hit, bool wanted, Store /*store*/) const {
    if (!wanted) return;
    const std::int64_t quad = list.quad(atom, static_cast<int>(place / 4));
    list.neighbors[quad].entry[place % 4] = is_hit ? hit.sorted : atom;
    if (list.images != nullptr) list.images[quad].entry[place % 4] = hit.code;
  }

  LANEWISE_HOST_DEVICE void close(Row atom, int count) const {
    list.counts[atom] = smaller(count, list.capacity);
    if (count > list.capacity && count > load_relaxed(&status->needed_capacity))
      atomic_max(&status->needed_capacity, count);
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
    constexpr int buffered_hits = 112;  // a liquid's whole row
    detail::launch_warp_search<P>(stream, space, sink, buffered_hits);
  }
}

template void VerletList::search_on<compiled_platform>(Stream&, VerletStatus*);

}  // namespace lanewise
