#include <lanewise/Neighbors/list/list_kernels.hpp>
#include <lanewise/Neighbors/list/sorted_rows.hpp>
#include <lanewise/Neighbors/search/cpu_search.hpp>
#include <lanewise/Neighbors/search/warp_search.hpp>

namespace lanewise::detail {

template <Platform P>
void search_sorted(Stream& stream, const ListSink<true>& sink, [[maybe_unused]] int longest, SortKey last_key) {
  visit_sink(sink, last_key == distance_key, [&](const auto& lean) {
    if constexpr (P == Platform::cpu) {
      launch_cpu_search(stream, sink.space, lean, CpuSortedRows{last_key});
    } else {
      const WarpSortedRows ordering{last_key};
      const int hits = smaller(longest, WarpSortedRows::items * stream.device().lanes);
      constexpr int most_for_wide_tiles = 160;
      if (hits <= most_for_wide_tiles && suits_wide_tiles(stream.device(), sink.space.queries.input.count)) {
        return launch_warp_search<P, 8>(stream, sink.space, lean, hits, ordering);
      }
      launch_warp_search<P, 4>(stream, sink.space, lean, hits, ordering);
    }
  });
}

template void search_sorted<compiled_platform>(Stream&, const ListSink<true>&, int, SortKey);

}  // namespace lanewise::detail
