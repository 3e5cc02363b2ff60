// The native kernels that generated tile sorts are compared with.
#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Sorting/block_sort.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

#include "generated_peers.hpp"

namespace lanewise::bench {
namespace {

constexpr int block_threads_for(int tile_threads) { return tile_threads <= 32 ? 128 : tile_threads; }

/// Loads and stores are striped, and so coalesced.
template <int TileThreads, int Items, bool Pairs>
__global__ void __launch_bounds__(block_threads_for(TileThreads))
    sort_tiles(std::uint32_t* all_keys, std::uint32_t* all_values) {
  __shared__ TileStorage<block_threads_for(TileThreads), Items> storage;
  const std::size_t thread = blockIdx.x * block_threads_for(TileThreads) + threadIdx.x;
  const std::size_t first = thread / TileThreads * (TileThreads * Items) + threadIdx.x % TileThreads;
  const auto sort = [&](auto&... arrays) {
    constexpr TileOptions options{.result = Arrangement::striped};
    if constexpr (TileThreads > 32) {
      block_sort<options>(this_block(), storage, arrays...);
    } else {
      warp_sort<TileThreads, options>(InStep{this_warp()}, storage, arrays...);
    }
  };
  std::uint32_t keys[Items];
  std::uint32_t values[Items];
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    keys[i] = all_keys[first + i * TileThreads];
    if constexpr (Pairs) values[i] = all_values[first + i * TileThreads];
  }
  if constexpr (Pairs) {
    sort(keys, values);
  } else {
    sort(keys);
  }
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    all_keys[first + i * TileThreads] = keys[i];
    if constexpr (Pairs) all_values[first + i * TileThreads] = values[i];
  }
}

template <int Tile, int Items, bool Pairs>
void enter() {
  constexpr int tile_threads = Tile / Items;
  const auto run = [](void* stream, void* keys, void* values, std::int64_t tiles) {
    constexpr int threads = block_threads_for(tile_threads);
    const auto queue = static_cast<cudaStream_t>(stream);
    sort_tiles<tile_threads, Items, Pairs><<<tiles * tile_threads / threads, threads, 0, queue>>>(
        static_cast<std::uint32_t*>(keys), static_cast<std::uint32_t*>(values));
    if (const cudaError_t status = cudaStreamSynchronize(queue); status != cudaSuccess) {
      throw Error{cudaGetErrorString(status)};
    }
  };
  native_tile_sorts().push_back({std::to_string(tile_threads) + "x" + std::to_string(Items), Tile, Pairs, run});
}

template <bool Pairs, int... Tiles>
void enter_sizes() {
  constexpr int most = Pairs ? 32 : 64;
  ((enter<Tiles, most, Pairs>(), enter<Tiles, most / 2, Pairs>()), ...);
}

[[maybe_unused]] const bool registered = (enter_sizes<false, 256, 1024, 4096, 8192>(), enter<3072, 32, false>(),
                                          enter<3072, 48, false>(), enter_sizes<true, 256, 1024, 4096>(), true);

}  // namespace
}  // namespace lanewise::bench
