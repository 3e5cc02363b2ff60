#include <fmt/format.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/host/checks.hpp>

namespace lanewise::generator::detail {
namespace {

void check_size(std::string_view what, std::optional<std::uint64_t> bytes, std::uint64_t needed) {
  if (bytes.value_or(0) >= needed) return;
  throw InvalidInput{fmt::format("the {} need {} bytes, but {}", what, needed,
                                 bytes ? fmt::format("their buffer has {}", *bytes) : "they have no buffer")};
}

}  // namespace

void check_target(const Shape& shape, Target target) {
  if (shape.target == target) return;
  throw InvalidInput{fmt::format("the sort was generated for {}, not {}", word_for(shape.target), word_for(target))};
}

void check_sub_groups(const Shape& shape, std::uint32_t status) {
  if (status == 0) return;
  if (static_cast<int>(status) == shape.lanes) {
    throw InvalidInput{
        "the device's sub-groups are not whole runs of consecutive threads: exchange through local memory"};
  }
  throw InvalidInput{
      fmt::format("the sort was generated for sub-groups of {} lanes, but the device gave it {}", shape.lanes, status)};
}

std::vector<Launch> checked_plan(const Shape& shape, Extent extent, const BufferSizes& sizes) {
  std::vector<Launch> launches = plan_launches(shape, extent, sizes.counts.has_value());
  if (sizes.values && shape.value == ValueType::none) {
    throw InvalidInput{"the sort was given values, but was generated for keys alone"};
  }
  check_size("keys", sizes.keys, extent.rows * extent.stride * bytes_of(shape.key));
  check_size("values", sizes.values, extent.rows * extent.stride * bytes_of(shape.value));
  if (sizes.counts) check_size("counts", sizes.counts, extent.rows * sizeof(std::int32_t));
  return launches;
}

}  // namespace lanewise::generator::detail
