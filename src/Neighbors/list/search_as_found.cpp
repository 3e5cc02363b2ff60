#include <lanewise/Neighbors/list/list_kernels.hpp>
#include <lanewise/Neighbors/search/cpu_search.hpp>
#include <lanewise/Neighbors/search/unbinned_search.hpp>
#include <lanewise/Neighbors/search/warp_search.hpp>

namespace lanewise::detail {

template <Platform P>
void search_as_found(Stream& stream, const ListSink<true>& sink, [[maybe_unused]] int longest) {
  visit_sink(sink, false, [&](const auto& lean) {
    if constexpr (P == Platform::cpu) {
      launch_cpu_search(stream, sink.space, lean);
    } else {
      if (sink.space.some_unbinned) launch_unbinned_search<P>(stream, sink.space, lean);
      if (!sink.space.some_binned) return;
      // Room for a usual row. Longer ones leave in pieces, which costs less than the occupancy that more room takes.
      constexpr int most_buffered = 104;
      const int hits = longest > 0 ? smaller(longest, most_buffered) : most_buffered;

      if (suits_wide_tiles(stream.device(), sink.space.queries.input.count))
        return launch_warp_search<P, 16>(stream, sink.space, lean, hits);
      launch_warp_search<P, 4>(stream, sink.space, lean, hits);
    }
  });
}

template void search_as_found<compiled_platform>(Stream&, const ListSink<true>&, int);

}  // namespace lanewise::detail
