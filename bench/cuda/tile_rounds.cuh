/// @file
/// The kernel that every contender runs in. An operation has `threads`, `items`, `tile_threads`, a `Storage` type and
/// `static run(storage, keys, values)`.
#pragma once

#include <bit>
#include <stdexcept>
#include <type_traits>

#include <lanewise/Accelerator/launch_shape.hpp>

#include "tile_contenders.hpp"

namespace lanewise::bench {

template <TileWork Work>
using KeyOf = std::conditional_t<Work == TileWork::u64, std::uint64_t,
                                 std::conditional_t<Work == TileWork::f32, float, std::uint32_t>>;

/// A new pseudo-random key from an old one, in one or two instructions.
__device__ inline std::uint32_t scramble(std::uint32_t key) { return key * 0x9E3779B1U + 1; }
__device__ inline std::uint64_t scramble(std::uint64_t key) { return key * 0x9E3779B97F4A7C15 + 1; }
__device__ inline float scramble(float key) { return __uint_as_float(scramble(__float_as_uint(key)) & ~(1U << 23)); }

/// A code that rises with the key.
template <class Key>
__device__ std::uint64_t code_of(Key key) {
  if constexpr (std::is_same_v<Key, float>) {
    return __float_as_uint(key) ^ (signbit(key) ? ~0U : 1U << 31);
  } else {
    return key;
  }
}

template <TileWork Work, class Operation>
__global__ void __launch_bounds__(Operation::threads, detail::min_blocks_of<Operation>) run_rounds(TileRun run) {
  using Key = KeyOf<Work>;
  constexpr int items = Operation::items;
  extern __shared__ __align__(16) unsigned char memory[];
  Key keys[items];
  std::uint32_t values[items];
#pragma unroll
  for (int i = 0; i < items; ++i) {
    values[i] = threadIdx.x * items + i;
    std::uint32_t bits = scramble(values[i] + (blockIdx.x << 14) + run.seed);
    bits = scramble(bits ^ bits >> 15);
    keys[i] = static_cast<Key>(bits ^ bits >> 13);
  }
  const bool reports = run.keys_before != nullptr && blockIdx.x == 0;
#pragma unroll 1
  for (int round = 0; round < run.rounds; ++round) {
    if constexpr (Work != TileWork::exchange) {
#pragma unroll
      for (int i = 0; i < items; ++i) keys[i] = scramble(keys[i]);
    }
    if constexpr (Work == TileWork::u32_pairs) {
      if (run.skewed) {
#pragma unroll
        for (int i = 0; i < items; ++i) keys[i] = scramble(keys[i] + values[i]) >> (scramble(values[i] + round) >> 27);
      }
    }
    if (reports) {
#pragma unroll
      for (int i = 0; i < items; ++i) run.keys_before[threadIdx.x * items + i] = code_of(keys[i]);
    }
    Operation::run(*reinterpret_cast<typename Operation::Storage*>(memory), keys, values);
  }
  // The digest keeps every block's work alive, and is next to never stored.
  std::uint32_t digest = 0;
#pragma unroll
  for (int i = 0; i < items; ++i)
    digest = digest * 3 + code_of(keys[i]) + (Work == TileWork::u32_pairs ? values[i] : 0);
  if (reports) {
#pragma unroll
    for (int i = 0; i < items; ++i) {
      run.keys_after[threadIdx.x * items + i] = code_of(keys[i]);
      if constexpr (Work == TileWork::u32_pairs) run.values_after[threadIdx.x * items + i] = values[i];
    }
  }
  if (digest == run.seed) *run.sink = digest;
}

template <TileWork Work, class Operation>
void enter(const std::string& library, const std::string& method) {
  constexpr int size = Work == TileWork::exchange ? Operation::items
                                                  : std::bit_ceil(unsigned{Operation::items * Operation::tile_threads});
  const auto launch = [](const TileRun& run) {
    constexpr int bytes = sizeof(typename Operation::Storage);
    cudaFuncSetAttribute(run_rounds<Work, Operation>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    run_rounds<Work, Operation><<<run.blocks, Operation::threads, bytes, static_cast<cudaStream_t>(run.stream)>>>(run);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
      throw std::runtime_error{cudaGetErrorString(status)};
  };
  tile_contenders().push_back(
      {library, method + " " + std::to_string(Operation::tile_threads) + "x" + std::to_string(Operation::items), Work,
       size, Operation::threads, Operation::items, Operation::tile_threads, launch});
}

/// The cases that every library enters its contenders for.
template <class Contenders>
void enter_tile_cases() {
  Contenders::template enter_exchanges<4, 6, 8, 15, 16, 32>();
  Contenders::template enter_sizes<TileWork::u32, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192>();
  Contenders::template enter_sizes<TileWork::u32_pairs, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192>();
  Contenders::template enter_sizes<TileWork::u64, 128, 1024, 4096>();
  Contenders::template enter_sizes<TileWork::f32, 128, 1024, 4096>();
}

}  // namespace lanewise::bench
