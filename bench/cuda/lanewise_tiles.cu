// Our exchanges and tile sorts, called as from a user's kernel.
#include <lanewise/Sorting/block_sort.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

#include "cuda/tile_rounds.cuh"

namespace lanewise::bench {
namespace {

template <int TileThreads, int Items, bool Shared>
struct Shape {
  static constexpr int tile_threads = TileThreads;
  static constexpr int items = Items;
  static constexpr int threads = TileThreads <= 32 ? 128 : TileThreads;
  using Storage = std::conditional_t<Shared, TileStorage<threads, Items>, char>;
};

template <int Items, bool Shared>
struct Exchange : Shape<32, Items, Shared> {
  __device__ static void run(typename Exchange::Storage& storage, std::uint32_t (&keys)[Items],
                             std::uint32_t (&)[Items]) {
    if constexpr (Shared) {
      warp_blocked_to_striped(this_warp(), storage, keys);
    } else {
      warp_blocked_to_striped(this_warp(), keys);
    }
  }
};

template <TileWork Work, int Threads, int Items, bool Shared>
struct Sort : Shape<Threads, Items, Shared> {
  __device__ static void run(typename Sort::Storage& storage, KeyOf<Work> (&keys)[Items],
                             std::uint32_t (&values)[Items]) {
    const auto sort = [&](auto&... arrays) {
      if constexpr (Threads > 32) {
        block_sort<TileOptions{.stable = Work == TileWork::u32_pairs}>(this_block(), storage, arrays...);
      } else if constexpr (Shared) {
        warp_sort<Threads, TileOptions{.stable = Work == TileWork::u32_pairs}>(InStep{this_warp()}, storage, arrays...);
      } else {
        warp_sort<Threads>(InStep{this_warp()}, arrays...);
      }
    };
    if constexpr (Work == TileWork::u32_pairs) {
      sort(keys, values);
    } else {
      sort(keys);
    }
  }
};

/// Launch bounds that leave it the registers that CUB's merge sort takes at this size: 64 for keys, 128 for pairs.
template <class Operation, int Blocks>
struct Capped : Operation {
  static constexpr int min_blocks = Blocks;
};

template <TileWork Work, int Tile, int Items>
void enter_shape() {
  constexpr bool ranked = Work == TileWork::u32_pairs || Work == TileWork::u64;
  if constexpr (Tile >= Items) {
    constexpr int threads = Tile / Items;
    constexpr bool shared = ranked || threads > 32;
    enter<Work, Sort<Work, threads, Items, shared>>("lanewise", shared ? "shared" : "registers");
    if constexpr (Tile == 8192 && Items == 32)
      enter<Work, Capped<Sort<Work, threads, Items, true>, ranked ? 2 : 4>>("lanewise", "shared capped");
    if constexpr (ranked && Tile <= 128) enter<Work, Sort<Work, threads, Items, false>>("lanewise", "registers");
  }
}

struct Contenders {
  template <TileWork Work, int... Tiles>
  static void enter_sizes() {
    constexpr int most = Work == TileWork::u32 || Work == TileWork::f32 ? 64 : 32;
    ((enter_shape<Work, Tiles, most>(), enter_shape<Work, Tiles, most / 2>()), ...);
  }

  template <int... Items>
  static void enter_exchanges() {
    (enter<TileWork::exchange, Exchange<Items, true>>("lanewise", "shared"), ...);
    (enter<TileWork::exchange, Exchange<Items, false>>("lanewise", "shuffle"), ...);
  }
};

[[maybe_unused]] const bool registered = (enter_tile_cases<Contenders>(), true);

}  // namespace
}  // namespace lanewise::bench
