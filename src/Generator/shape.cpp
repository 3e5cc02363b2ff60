#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Constants/block_size.hpp>
#include <lanewise/Generator/shape.hpp>
#include <lanewise/Sorting/network.hpp>

namespace lanewise::generator {
namespace {

using constants::block_threads;
using constants::BlockSize;

constexpr int kibibyte = 1024;
constexpr int most_threads = block_threads<BlockSize::large>;
constexpr int cuda_static_shared_bytes = 48 * kibibyte;
/// Under Vulkan, an H100 sorts up to a quarter faster in blocks this small, of which more can run together.
constexpr int nvidia_vulkan_block_bytes = 9 * kibibyte;
constexpr std::size_t longest_name = 64;

struct Defaults {
  int lanes;
  int keys_per_lane;
  int words_per_lane;  ///< the most, which leaves fewer wide items
  int threads;
  int shared_bytes;
};

/// By Preset. The portable block is the least that every Vulkan device offers.
constexpr std::array<Defaults, 5> preset_defaults{{
    {constants::NvidiaWarp::size, 16, 16, block_threads<BlockSize::tiny>, 16 * kibibyte},
    {constants::NvidiaWarp::size, 32, 64, block_threads<BlockSize::tiny>, cuda_static_shared_bytes},
    {constants::AmdCdnaWarp::size, 16, 16, block_threads<BlockSize::small>, 32 * kibibyte},
    {constants::AmdRdnaWarp::size, 16, 16, block_threads<BlockSize::small>, 32 * kibibyte},
    {constants::IntelWarp::size, 16, 16, block_threads<BlockSize::small>, 32 * kibibyte},
}};

const Defaults& defaults_of(Preset preset) { return preset_defaults.at(static_cast<std::size_t>(preset)); }

template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  if (!holds) throw InvalidInput{fmt::format(reason, std::forward<Arguments>(arguments)...)};
}

bool is_lane_count(int lanes) {
  return lanes >= 4 && lanes <= constants::AmdCdnaWarp::size && std::has_single_bit(static_cast<unsigned>(lanes));
}

bool is_identifier(const std::string& name) {
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && name.size() <= longest_name && letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return letter(c) || (c >= '0' && c <= '9') || c == '_'; });
}

void check_for_cuda(const Shape& shape) {
  constexpr int lanes = constants::NvidiaWarp::size;
  require(shape.lanes <= lanes, "a CUDA warp has {} lanes, so it cannot hold a slab of {}", lanes, shape.lanes);
  require(shape.threads() % lanes == 0, "a CUDA block must be whole warps of {} lanes, but this one has {} threads",
          lanes, shape.threads());
  require(shape.shared_bytes() <= cuda_static_shared_bytes,
          "the block needs {} bytes of shared memory, but a CUDA kernel can declare only {}", shape.shared_bytes(),
          cuda_static_shared_bytes);
}

Preset preset_for(const DeviceLimits& device) {
  constexpr std::uint32_t nvidia = 0x10DE;
  constexpr std::uint32_t amd = 0x1002;
  constexpr std::uint32_t intel = 0x8086;
  if (device.vendor == nvidia) return Preset::nvidia;
  if (device.vendor == intel) return Preset::intel;
  if (device.vendor != amd) return Preset::portable;
  return std::ranges::count(device.shuffle_lanes, constants::AmdRdnaWarp::size) > 0 ? Preset::amd_rdna
                                                                                    : Preset::amd_cdna;
}

}  // namespace

Shape shape_for(const Options& options) {
  const Preset preset = options.preset.value_or(options.target == Target::cuda ? Preset::nvidia : Preset::portable);
  const Defaults& defaults = defaults_of(preset);
  const bool source_cannot_tell = options.exchange == Exchange::automatic && options.target != Target::opencl;
  Shape shape{.target = options.target,
              .key = options.key,
              .value = options.value,
              .descending = options.descending,
              .preset = preset,
              .lanes = options.lanes.value_or(defaults.lanes),
              .exchange = source_cannot_tell ? Exchange::shuffle : options.exchange,
              .name = options.name};
  require(is_identifier(shape.name), "a name is a letter followed by up to {} letters, digits and underscores",
          longest_name - 1);
  require(is_lane_count(shape.lanes), "a warp has 4, 8, 16, 32 or 64 lanes, not {}", shape.lanes);
  shape.keys_per_lane =
      options.keys_per_lane.value_or(std::min(defaults.keys_per_lane, defaults.words_per_lane / shape.vector_words()));
  require(shape.keys_per_lane >= 1 && shape.keys_per_lane <= max_network_items,
          "a lane holds between 1 and {} keys, not {}", max_network_items, shape.keys_per_lane);
  shape.warps = options.warps.value_or(defaults.threads / shape.lanes);
  require(shape.warps >= 1 && shape.warps <= max_network_items, "a block has between 1 and {} warps, not {}",
          max_network_items, shape.warps);
  require(shape.threads() <= most_threads, "a block has at most {} threads, but {} warps of {} lanes make {}",
          most_threads, shape.warps, shape.lanes, shape.threads());

  const int budget = options.shared_bytes.value_or(defaults.shared_bytes);
  const bool nvidia_vulkan = shape.target == Target::glsl && preset == Preset::nvidia;
  const int aim = nvidia_vulkan ? std::min(budget, nvidia_vulkan_block_bytes) : budget;
  while (!options.warps && shape.warps > 1 && shape.shared_bytes() > aim) shape.warps /= 2;
  while (!options.keys_per_lane && shape.keys_per_lane > 1 && shape.shared_bytes() > budget) shape.keys_per_lane /= 2;
  require(shape.shared_bytes() <= budget,
          "{} threads with {} keys each need {} bytes of shared memory, but the budget is {}", shape.threads(),
          shape.keys_per_lane, shape.shared_bytes(), budget);
  if (shape.target == Target::cuda) check_for_cuda(shape);
  return shape;
}

Options fit_to_device(Options options, const DeviceLimits& device) {
  options.preset = options.preset.value_or(preset_for(device));
  const Defaults& defaults = defaults_of(*options.preset);
  const auto shuffles_at = [&](int lanes) { return std::ranges::count(device.shuffle_lanes, lanes) > 0; };
  if (!options.lanes) {
    const auto usable = std::ranges::find_if(device.shuffle_lanes, is_lane_count);
    options.lanes = shuffles_at(defaults.lanes) || usable == device.shuffle_lanes.end() ? defaults.lanes : *usable;
  }
  const bool shuffles = shuffles_at(*options.lanes);
  require(shuffles || options.exchange != Exchange::shuffle,
          "the device cannot shuffle in sub-groups of {} lanes; the sizes at which it can are {}", *options.lanes,
          device.shuffle_lanes);
  if (options.exchange == Exchange::automatic) options.exchange = shuffles ? Exchange::shuffle : Exchange::local;

  const bool chosen_by_hand = options.warps || options.keys_per_lane;
  const int budget = options.shared_bytes.value_or(chosen_by_hand ? device.shared_bytes : defaults.shared_bytes);
  options.shared_bytes = std::min(budget, device.shared_bytes);
  Shape shape = shape_for(options);
  while (!options.warps && shape.warps > 1 && shape.threads() > device.threads) shape.warps /= 2;
  require(shape.threads() <= device.threads, "the block has {} threads, but the device allows {}", shape.threads(),
          device.threads);
  options.warps = shape.warps;
  return options;
}

}  // namespace lanewise::generator
