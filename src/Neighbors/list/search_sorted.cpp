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
      constexpr int few = 8;
      constexpr int many = 16;
      const int lanes = stream.device().lanes;
      if (longest <= few * lanes)
        return launch_warp_search<P, 4>(stream, sink.space, lean, longest, WarpSortedRows<few>{last_key});
      launch_warp_search<P, 4>(stream, sink.space, lean, smaller(longest, many * lanes),
                               WarpSortedRows<many>{last_key});
    }
  });
}

template void search_sorted<compiled_platform>(Stream&, const ListSink<true>&, int, SortKey);

}  // namespace lanewise::detail
