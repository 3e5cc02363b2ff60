/// @file
/// Sorting the items that a logical warp holds in registers.
///
/// Every lane of the logical warp must make the call; `Width` 0 means the whole warp. `less` is Ascending, Descending
/// or any strict weak order. With a `count`, the same in every lane, only the first `count` positions of the blocked
/// input are sorted; the rest may hold anything, and hold anything afterwards.
#pragma once

#include <lanewise/Sorting/shuffle_exchange.hpp>
#include <lanewise/Sorting/tile_sort.hpp>

namespace lanewise {

/// Sorts keys and their values, without shared memory.
template <int Width = 0, TileOptions Options = TileOptions{}, class Context, class Key, class Value, int Items,
          class Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void warp_sort(const Context& warp, Key (&keys)[Items], Value (&values)[Items], const Less& less = {},
                               Count count = {}) {
  const detail::WarpTeam<Context, width_of<Width, Context>, Items> team{warp};
  detail::sort_tile<Options, false>(team, keys, values, less, count);
  if constexpr (Options.result == Arrangement::striped) {
    warp_blocked_to_striped<Width>(warp, keys);
    if constexpr (!std::is_same_v<Value, detail::NoValue>) warp_blocked_to_striped<Width>(warp, values);
  }
}

/// Sorts keys, without shared memory.
template <int Width = 0, TileOptions Options = TileOptions{}, class Context, class Key, int Items,
          detail::Comparison Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void warp_sort(const Context& warp, Key (&keys)[Items], const Less& less = {}, Count count = {}) {
  detail::NoValue none[Items];
  warp_sort<Width, Options>(warp, keys, none, less, count);
}

/// Sorts keys and their values. For numeric keys in either direction, storage makes this up to twice as fast.
template <int Width = 0, TileOptions Options = TileOptions{}, class Context, int Threads, class Key, class Value,
          int Items, class Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void warp_sort(const Context& warp, TileStorage<Threads, Items>& storage, Key (&keys)[Items],
                               Value (&values)[Items], const Less& less = {}, Count count = {}) {
  detail::sort_with_storage<Options>(detail::warp_team<Width>(warp, storage), keys, values, less, count);
}

/// Sorts keys. Storage speeds up 64-bit keys, stable sorts of floating keys, and striped results.
template <int Width = 0, TileOptions Options = TileOptions{}, class Context, int Threads, class Key, int Items,
          detail::Comparison Less = Ascending, class Count = WholeTile>
LANEWISE_DEVICE void warp_sort(const Context& warp, TileStorage<Threads, Items>& storage, Key (&keys)[Items],
                               const Less& less = {}, Count count = {}) {
  detail::NoValue none[Items];
  warp_sort<Width, Options>(warp, storage, keys, none, less, count);
}

}  // namespace lanewise
