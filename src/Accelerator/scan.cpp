#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/scan.hpp>

namespace lanewise {

void prefix_sums(Stream& stream, std::span<const int> counts, std::span<std::int64_t> offsets) {
  if (offsets.size() != counts.size() + 1) throw InvalidInput{"prefix sums need one more offset than counts"};
  dispatch(stream.device().platform,
           [&]<Platform P>() { detail::queue_prefix_sums<P>(stream, counts, offsets.data()); });
}

}  // namespace lanewise
