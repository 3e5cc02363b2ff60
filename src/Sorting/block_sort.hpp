/// @file
/// Sorting the items that a block holds in registers.
///
/// Every thread of a block of exactly `Threads` threads must make the call. The other arguments are those of
/// warp_sort.hpp.
#pragma once

#include <lanewise/Sorting/tile_sort.hpp>

namespace lanewise {

/// Sorts keys and their values.
template <TileOptions Options = TileOptions{}, class Context, int Threads, class Key, class Value, int Items,
          class Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void block_sort(const Context& block, TileStorage<Threads, Items>& storage, Key (&keys)[Items],
                                Value (&values)[Items], const Less& less = {}, Count count = {}) {
  detail::sort_with_storage<Options>(detail::block_team(block, storage), keys, values, less, count);
}

/// Sorts keys.
template <TileOptions Options = TileOptions{}, class Context, int Threads, class Key, int Items,
          detail::Comparison Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void block_sort(const Context& block, TileStorage<Threads, Items>& storage, Key (&keys)[Items],
                                const Less& less = {}, Count count = {}) {
  detail::NoValue none[Items];
  block_sort<Options>(block, storage, keys, none, less, count);
}

}  // namespace lanewise
