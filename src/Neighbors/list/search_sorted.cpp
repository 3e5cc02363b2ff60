#include <lanewise/Neighbors/list/list_kernels.hpp>
#include <lanewise/Neighbors/list/sorted_rows.hpp>
#include <lanewise/Neighbors/search/cpu_search.hpp>

namespace lanewise::detail {

template <Platform P>
void search_sorted(Stream& stream, const ListSink<true>& sink, [[maybe_unused]] int longest, SortKey last_key) {
  if constexpr (P == Platform::cpu) {
    launch_cpu_search(stream, sink.space, sink, CpuSortedRows{last_key});
  } else {
    constexpr int few = 8;
    constexpr int many = 18;
    const int lanes = stream.device().lanes;
    if (longest > (few - 1) * lanes) {
      launch_warp_search<P>(stream, sink.space, sink, smaller(longest, (many - 1) * lanes),
                            WarpSortedRows<many>{last_key});
      return;
    }
    visit_sink(sink, last_key == distance_key, [&](const auto& lean) {
      launch_warp_search<P>(stream, sink.space, lean, longest, WarpSortedRows<few>{last_key});
    });
  }
}

template void search_sorted<compiled_platform>(Stream&, const ListSink<true>&, int, SortKey);

}  // namespace lanewise::detail
