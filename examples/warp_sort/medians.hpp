#pragma once

#include <span>

#include <lanewise/Accelerator/stream.hpp>

constexpr int row_size = 32;

/// Queues finding the upper median of each row of `numbers`.
template <lanewise::Platform P>
void find_medians(lanewise::Stream& stream, std::span<const float> numbers, std::span<float> medians);
