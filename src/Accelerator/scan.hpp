/// @file
/// Prefix sums of arrays in device memory.
#pragma once

#include <cstdint>
#include <span>

#include <lanewise/Accelerator/stream.hpp>

namespace lanewise {

namespace detail {
template <Platform P>
void queue_prefix_sums(Stream& stream, std::span<const int> counts, std::int64_t* offsets);
}

/// Queues setting each offset to the sum of the counts before it. There is one more offset than counts.
void prefix_sums(Stream& stream, std::span<const int> counts, std::span<std::int64_t> offsets);

}  // namespace lanewise
