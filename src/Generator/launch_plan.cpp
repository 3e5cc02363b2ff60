#include <fmt/format.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/launch_plan.hpp>
#include <lanewise/Generator/schedule.hpp>

namespace lanewise::generator {
namespace {

constexpr std::size_t sort_kernel = 0;
constexpr std::size_t clean_kernel = 1;

std::size_t merge_kernel(int ways) { return clean_kernel + std::countr_zero(static_cast<unsigned>(ways)); }

std::uint32_t divide_up(std::uint32_t count, std::uint32_t size) { return (count + size - 1) / size; }

void check_extent(Extent extent) {
  const auto [stride, rows] = extent;
  if (std::min(stride, rows) < 0 || std::max(stride, rows) > max_elements || stride * rows > max_elements) {
    throw InvalidInput{
        fmt::format("a generated sort takes between 0 and {} elements, not {} rows of {}", max_elements, rows, stride)};
  }
}

}  // namespace

std::vector<Kernel> kernels_of(const Shape& shape) {
  std::vector<Kernel> kernels{{Kernel::Role::sort, shape.name + "_tiles", 1},
                              {Kernel::Role::clean, shape.name + "_clean", 1}};
  for (int ways = 2; ways <= shape.most_ways(); ways *= 2) {
    kernels.push_back({Kernel::Role::merge, fmt::format("{}_merge_{}", shape.name, ways), ways});
  }
  return kernels;
}

std::vector<Launch> plan_launches(const Shape& shape, Extent extent, bool counted) {
  check_extent(extent);
  if (extent.rows == 0 || extent.stride < 2) return {};
  // Vulkan promises no more than 65,535 blocks in a dispatch.
  const std::uint32_t most_blocks = shape.target == Target::glsl ? 65'535 : max_elements;
  std::vector<Launch> launches;
  const auto add = [&](std::size_t kernel, std::uint32_t blocks, Job job) {
    for (; job.first_block < blocks; job.first_block += most_blocks) {
      launches.push_back({kernel, std::min(blocks - job.first_block, most_blocks), job});
    }
  };

  const std::uint32_t threads = shape.threads();
  Job tiles{.rows = static_cast<std::uint32_t>(extent.rows),
            .stride = static_cast<std::uint32_t>(extent.stride),
            .counted = counted ? 1U : 0U};
  tiles.row_blocks = divide_up(tiles.stride, shape.tile());
  tiles.span = std::bit_ceil(std::min(divide_up(tiles.stride, shape.keys_per_lane), threads));
  const std::uint32_t blocks =
      tiles.span < threads ? divide_up(tiles.rows, threads / tiles.span) : tiles.rows * tiles.row_blocks;
  add(sort_kernel, blocks, tiles);

  const int row_tiles = static_cast<int>(tiles.row_blocks);
  for (const detail::Step& step : detail::merge_steps(row_tiles, {shape.most_ways()})) {
    if (step.cleans()) {
      add(clean_kernel, blocks, tiles);
    } else {
      Job merge = tiles;
      merge.row_blocks = step.clusters(row_tiles) * shape.keys_per_lane;
      merge.gap = step.gap;
      merge.flip = step.flip;
      add(merge_kernel(step.ways), merge.rows * merge.row_blocks, merge);
    }
  }
  return launches;
}

std::vector<Launch> plan_probe(const Shape& shape) {
  if (shape.exchange == Exchange::local) return {};
  const Job nothing{.span = std::bit_ceil(static_cast<std::uint32_t>(shape.threads()))};
  return {{sort_kernel, 1, nothing}, {clean_kernel, 1, nothing}};
}

}  // namespace lanewise::generator
