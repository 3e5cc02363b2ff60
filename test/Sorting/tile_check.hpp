/// @file
/// One kernel and one check for every form of the warp and block sorts.
#pragma once

#include <lanewise/Sorting/block_sort.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

#include "Sorting/keys.hpp"
#include "support/kernels.hpp"

namespace lanewise::test {

/// A comparator with many ties between different keys.
struct ByLastDigits {
  template <class Key>
  LANEWISE_HOST_DEVICE bool operator()(Key a, Key b) const {
    return a % 100 < b % 100;
  }
};

/// What is being sorted, and how.
enum TileTraits : unsigned {
  with_values = 1,
  with_storage = 2,
  whole_block = 4,
  partial = 8,
  stable = 16,
  striped = 32,
};

template <class Key, int Threads, int Items, unsigned Traits, class Less, int Smallest>
struct SortTiles {
  static constexpr bool in_block = (Traits & whole_block) != 0;
  static constexpr int max_threads = in_block ? Threads : 128;
  static constexpr TileOptions options{(Traits & stable) != 0,
                                       (Traits & striped) != 0 ? Arrangement::striped : Arrangement::blocked, Smallest};
  using Storage = TileStorage<max_threads, Items>;

  Key* all_keys;
  std::int64_t* all_values;
  const int* counts;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr int width = in_block ? Threads : usable<Threads, Context>;
    const auto thread = static_cast<int>(global_thread(context));
    Key keys[Items];
    std::int64_t values[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) {
      keys[i] = all_keys[thread * Items + i];
      values[i] = (thread * Items + i) * std::int64_t{0x100000001};
    }
    std::conditional_t<(Traits & partial) != 0, int, WholeTile> count{};
    if constexpr ((Traits & partial) != 0) count = counts[thread / width];
    const auto sort = [&](auto&... arrays) {
      if constexpr (in_block) {
        block_sort<options>(context, *shared<Storage>(context), arrays..., Less{}, count);
      } else if constexpr ((Traits & with_storage) != 0) {
        warp_sort<width, options>(context, *shared<Storage>(context), arrays..., Less{}, count);
      } else {
        warp_sort<width, options>(context, arrays..., Less{}, count);
      }
    };
    if constexpr ((Traits & with_values) != 0) {
      sort(keys, values);
    } else {
      sort(keys);
    }
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) {
      const int position =
          (Traits & striped) != 0 ? thread / width * width * Items + i * width + thread % width : thread * Items + i;
      all_keys[position] = keys[i];
      all_values[position] = values[i] >> 32 == (values[i] & 0xFFFFFFFF) ? values[i] >> 32 : -1;
    }
  }
};

template <class Key, class Less>
bool reference_less(Key a, Key b) {
  if constexpr (std::is_same_v<Less, ByLastDigits>) {
    return ByLastDigits{}(a, b);
  } else {
    return std::is_same_v<Less, Ascending> ? goes_before(a, b) : goes_before(b, a);
  }
}

template <class Key>
using TileLauncher = void (*)(Stream&, Key*, std::int64_t*, const int*);

template <class Key>
void check_tiles(int slots, int tile, unsigned traits, int smallest, bool (*less)(Key, Key), TileLauncher<Key> run) {
  std::mt19937_64 random{static_cast<unsigned>(tile)};
  Stream stream{device()};
  for (const Pattern pattern : all_patterns) {
    const std::vector<Key> input = make_keys<Key>(pattern, slots, random);
    std::vector<int> counts(slots / tile, tile);
    for (int& count : counts) {
      if ((traits & partial) != 0)
        count = std::clamp(static_cast<int>(random() % (tile + tile / 2)) - tile / 4, 0, tile);
    }
    Buffer<Key> keys = upload(stream, input);
    Buffer<std::int64_t> values{stream, input.size()};
    const Buffer<int> device_counts = upload(stream, counts);
    run(stream, keys.data(), values.data(), device_counts.data());
    const std::vector<Key> output = download(stream, keys);
    const auto sources = (traits & with_values) != 0 ? download(stream, values) : std::vector<std::int64_t>{};
    for (int first = 0; first < slots; first += tile) {
      BOOST_REQUIRE_MESSAGE(is_sorted_from(input, output, sources, first, first + counts[first / tile], less,
                                           (traits & stable) != 0, smallest > 0 ? smallest : tile),
                            "tile of " << tile << ", traits " << traits << ", pattern " << static_cast<int>(pattern));
    }
  }
}

/// Sorts tiles of `Threads` x `Items` keys in every pattern. A warp sort uses as many of the lanes as the device has.
template <class Key, int Threads, int Items, unsigned Traits = 0, class Less = Ascending, int Smallest = 0>
void check_tile_sort() {
  using Kernel = SortTiles<Key, Threads, Items, Traits, Less, Smallest>;
  constexpr int blocks = 2;
  check_tiles<Key>(blocks * Kernel::max_threads * Items, (Kernel::in_block ? Threads : usable_width(Threads)) * Items,
                   Traits, Smallest, reference_less<Key, Less>,
                   [](Stream& stream, Key* keys, std::int64_t* values, const int* counts) {
                     launch<compiled_platform>(stream, {blocks, Kernel::max_threads, sizeof(typename Kernel::Storage)},
                                               Kernel{keys, values, counts});
                   });
}

}  // namespace lanewise::test
