// CUB's exchanges and tile sorts in the shapes that can be its best. Odd item counts spare it bank conflicts.
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_merge_sort.cuh>

#include "cuda/tile_rounds.cuh"

namespace lanewise::bench {
namespace {

const std::string library = "cub-" + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);

template <int TileThreads, int Items>
struct Shape {
  static constexpr int tile_threads = TileThreads;
  static constexpr int items = Items;
  static constexpr int threads = TileThreads <= 32 ? 128 : TileThreads;
};

template <TileWork Work>
using ValueOf = std::conditional_t<Work == TileWork::u32_pairs, std::uint32_t, cub::NullType>;

template <int Items, cub::WarpExchangeAlgorithm Algorithm>
struct Exchange : Shape<32, Items> {
  using Collective = cub::WarpExchange<std::uint32_t, Items, 32, Algorithm>;
  using Storage = typename Collective::TempStorage[4];

  __device__ static void run(Storage& storage, std::uint32_t (&keys)[Items], std::uint32_t (&)[Items]) {
    Collective{storage[threadIdx.x / 32]}.BlockedToStriped(keys, keys);
    __syncwarp();
  }
};

template <TileWork Work, int Threads, int Items>
struct MergeSort : Shape<Threads, Items> {
  using Key = KeyOf<Work>;
  using Collective =
      std::conditional_t<Threads <= 32, cub::WarpMergeSort<Key, Items, (Threads <= 32 ? Threads : 32), ValueOf<Work>>,
                         cub::BlockMergeSort<Key, Threads, Items, ValueOf<Work>>>;
  using Storage = typename Collective::TempStorage[Shape<Threads, Items>::threads / Threads];

  __device__ static void run(Storage& storage, Key (&keys)[Items], std::uint32_t (&values)[Items]) {
    Collective sorter{storage[threadIdx.x / Threads]};
    if constexpr (Work == TileWork::u32_pairs) {
      sorter.Sort(keys, values, cuda::std::less<Key>{});
    } else {
      sorter.Sort(keys, cuda::std::less<Key>{});
    }
  }
};

template <TileWork Work, int Threads, int Items, int Bits>
struct RadixSort : Shape<Threads, Items> {
  using Key = KeyOf<Work>;
  using Collective = cub::BlockRadixSort<Key, Threads, Items, ValueOf<Work>, Bits>;
  using Storage = typename Collective::TempStorage;

  __device__ static void run(Storage& storage, Key (&keys)[Items], std::uint32_t (&values)[Items]) {
    if constexpr (Work == TileWork::u32_pairs) {
      Collective{storage}.Sort(keys, values);
    } else {
      Collective{storage}.Sort(keys);
    }
    __syncthreads();
  }
};

template <TileWork Work, int Tile>
void enter_size() {
  enter<Work, MergeSort<Work, Tile / 16, 15>>(library, "merge");
  enter<Work, MergeSort<Work, Tile / 32, 31>>(library, "merge");
  if constexpr (Tile <= 512) enter<Work, MergeSort<Work, Tile / 8, 7>>(library, "merge");
  if constexpr (Tile >= 2048) {
    enter<Work, RadixSort<Work, Tile / 32, 31, 4>>(library, "radix-4");
    enter<Work, RadixSort<Work, Tile / 32, 31, 6>>(library, "radix-6");
  }
}

struct Contenders {
  template <TileWork Work, int... Tiles>
  static void enter_sizes() {
    (enter_size<Work, Tiles>(), ...);
  }

  template <int... Items>
  static void enter_exchanges() {
    (enter<TileWork::exchange, Exchange<Items, cub::WARP_EXCHANGE_SMEM>>(library, "shared"), ...);
    enter<TileWork::exchange, Exchange<32, cub::WARP_EXCHANGE_SHUFFLE>>(library, "shuffle");
  }
};

[[maybe_unused]] const bool registered = (enter_tile_cases<Contenders>(), true);

}  // namespace
}  // namespace lanewise::bench
