/// @file
/// Rearranging a logical warp's tile with shuffles alone, for any number of items. See exchange.hpp for the terms.
///
/// The transposition is that of Catanzaro, Keller and Garland (PPoPP 2014): a rotation in each lane, one shuffle for
/// each item, then another rotation and a fixed permutation.
#pragma once

#include <lanewise/Sorting/exchange.hpp>
#include <lanewise/Sorting/network_sort.hpp>

namespace lanewise {
namespace detail {

/// Item i becomes the old item (i + amount) mod Items, or with `Back` the reverse. `amount` is below `Limit`.
template <int Limit, bool Back, int Items>
LANEWISE_DEVICE void rotate_items(std::uint32_t (&items)[Items], int amount) {
  LANEWISE_UNROLL
  for (int step = 1; step < Limit; step *= 2) {
    std::uint32_t old[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) old[i] = items[i];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i)
      items[i] = (amount & step) != 0 ? old[(i + (Back ? Items - step : step)) % Items] : old[i];
  }
}

template <int Width, int Items>
struct Transposition {
  static constexpr int common = (Items & -Items) < Width ? (Items & -Items) : Width;  // the greatest common divisor
  static constexpr int lane_period = Width / common;
  static constexpr int item_period = Items / common;
  static constexpr int turns = Width < Items ? Width : Items;
  static constexpr int inverse = [] {  // of item_period, modulo lane_period
    int candidate = 0;
    while ((candidate * item_period - 1) % lane_period != 0) ++candidate;
    return candidate;
  }();

  /// The blocked lane that sends to the striped lane `lane` in a round.
  LANEWISE_DEVICE static int sender(unsigned lane, unsigned round) {
    const unsigned turn = (lane - round) % common;
    return turn * lane_period + (lane - (round + turn) % Items) % Width / common * inverse % lane_period;
  }

  /// The striped lane that the blocked lane `lane` sends to in a round.
  LANEWISE_DEVICE static int receiver(unsigned lane, unsigned round) {
    return (lane * Items + (round + lane / lane_period) % Items) % Width;
  }

  /// Where the striped item `item` is after the second rotation.
  LANEWISE_DEVICE static constexpr int place(int item) { return (item * Width - item / item_period) % Items; }
};

}  // namespace detail

/// Blocked to striped, in a logical warp, without shared memory.
template <int Width = 0, class Context, class T, int Items>
LANEWISE_DEVICE void warp_blocked_to_striped(const Context& warp, T (&items)[Items]) {
  using Plan = detail::Transposition<width_of<Width, Context>, Items>;
  const int own = lane<Width>(warp);
  detail::for_each_plane(items, [&](std::uint32_t(&words)[Items]) {
    std::uint32_t received[Items];
    detail::rotate_items<Plan::common, false>(words, own / Plan::lane_period);
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) received[i] = shuffle<Width>(warp, words[i], Plan::sender(own, i));
    detail::rotate_items<Plan::turns, false>(received, own % Items);
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) words[i] = received[Plan::place(i)];
  });
}

/// Striped to blocked, in a logical warp, without shared memory.
template <int Width = 0, class Context, class T, int Items>
LANEWISE_DEVICE void warp_striped_to_blocked(const Context& warp, T (&items)[Items]) {
  using Plan = detail::Transposition<width_of<Width, Context>, Items>;
  const int own = lane<Width>(warp);
  detail::for_each_plane(items, [&](std::uint32_t(&words)[Items]) {
    std::uint32_t sent[Items] = {};
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) sent[Plan::place(i)] = words[i];
    detail::rotate_items<Plan::turns, true>(sent, own % Items);
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) words[i] = shuffle<Width>(warp, sent[i], Plan::receiver(own, i));
    detail::rotate_items<Plan::common, true>(words, own / Plan::lane_period);
  });
}

/// Moves each item to the position that `ranks`, a permutation of the logical warp's positions, gives it, without
/// shared memory. It sorts by rank, so the form with storage is several times faster.
template <int Width = 0, Arrangement Result = Arrangement::blocked, class Context, class T, int Items>
LANEWISE_DEVICE void warp_scatter(const Context& warp, T (&items)[Items], const int (&ranks)[Items]) {
  detail::Keyed<unsigned, Words<T>> ranked[Items];
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) ranked[i] = {static_cast<unsigned>(ranks[i]), Words<T>::of(items[i])};
  detail::network_sort(detail::WarpTeam<Context, width_of<Width, Context>, Items>{warp}, ranked,
                       detail::ByKey<detail::CodeLess>{});
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) items[i] = ranked[i].payload.value();
  if constexpr (Result == Arrangement::striped) warp_blocked_to_striped<Width>(warp, items);
}

}  // namespace lanewise
