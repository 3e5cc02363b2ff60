/// @file
/// The checks that every host library makes. Each throws InvalidInput.
#pragma once

#include <cstdint>
#include <optional>

#include <lanewise/Generator/launch_plan.hpp>

namespace lanewise::generator::detail {

void check_target(const Shape& shape, Target target);

/// `status` is the word that the kernels report in.
void check_sub_groups(const Shape& shape, std::uint32_t status);

/// The bytes in each of a sort's buffers, or nothing where there is no buffer.
struct BufferSizes {
  std::optional<std::uint64_t> keys;
  std::optional<std::uint64_t> values;
  std::optional<std::uint64_t> counts;
};

/// plan_launches(), once the buffers are known to hold the extent.
std::vector<Launch> checked_plan(const Shape& shape, Extent extent, const BufferSizes& sizes);

}  // namespace lanewise::generator::detail
