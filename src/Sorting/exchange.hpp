/// @file
/// Rearranging a tile through shared memory. The transpositions have no bank conflicts.
///
/// In the blocked arrangement, item i of thread t is at position `t * Items + i`; in the striped one, at
/// `i * threads + t`. Items have any trivially copyable type. Every lane of the logical warp, or every thread of the
/// block, must make the call.
#pragma once

#include <lanewise/Sorting/team.hpp>

namespace lanewise {

/// Which positions of a tile each thread holds.
enum class Arrangement { blocked, striped };

namespace detail {

struct Blocked {};

template <class Team>
struct Striped {
  const Team& team;
  LANEWISE_DEVICE unsigned operator[](int item) const { return item * team.span() + team.rank(); }
};

/// Writes item i to the position `from[i]`, then reads it from `to[i]`.
template <class Team, class T, int Items, class From, class To>
LANEWISE_DEVICE void exchange(const Team& team, T (&items)[Items], const From& from, const To& to) {
  for_each_plane(items, [&](std::uint32_t(&words)[Items]) {
    if constexpr (std::is_same_v<From, Blocked>) {
      team.store_blocked(words);
    } else {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) team.slot(from[i]) = words[i];
    }
    team.sync();
    if constexpr (std::is_same_v<To, Blocked>) {
      team.load_blocked(words);
    } else {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) words[i] = team.slot(to[i]);
    }
    team.sync();
  });
}

template <class Team, class T, int Items>
LANEWISE_DEVICE void to_striped(const Team& team, T (&items)[Items]) {
  exchange(team, items, Blocked{}, Striped<Team>{team});
}

template <class Team, class T, int Items>
LANEWISE_DEVICE void to_blocked(const Team& team, T (&items)[Items]) {
  exchange(team, items, Striped<Team>{team}, Blocked{});
}

template <Arrangement Result, class Team, class T, int Items>
LANEWISE_DEVICE void scatter(const Team& team, T (&items)[Items], const int (&ranks)[Items]) {
  if constexpr (Result == Arrangement::blocked) {
    exchange(team, items, ranks, Blocked{});
  } else {
    exchange(team, items, ranks, Striped<Team>{team});
  }
}

}  // namespace detail

/// Blocked to striped, in a logical warp.
template <int Width = 0, class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void warp_blocked_to_striped(const Context& warp, TileStorage<Threads, Items>& storage,
                                             T (&items)[Items]) {
  detail::to_striped(detail::warp_team<Width>(warp, storage), items);
}

/// Striped to blocked, in a logical warp.
template <int Width = 0, class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void warp_striped_to_blocked(const Context& warp, TileStorage<Threads, Items>& storage,
                                             T (&items)[Items]) {
  detail::to_blocked(detail::warp_team<Width>(warp, storage), items);
}

/// Moves each item to the position that `ranks`, a permutation of the logical warp's positions, gives it.
template <int Width = 0, Arrangement Result = Arrangement::blocked, class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void warp_scatter(const Context& warp, TileStorage<Threads, Items>& storage, T (&items)[Items],
                                  const int (&ranks)[Items]) {
  detail::scatter<Result>(detail::warp_team<Width>(warp, storage), items, ranks);
}

/// Blocked to striped, in a block of exactly `Threads` threads.
template <class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void block_blocked_to_striped(const Context& block, TileStorage<Threads, Items>& storage,
                                              T (&items)[Items]) {
  detail::to_striped(detail::block_team(block, storage), items);
}

/// Striped to blocked, in a block of exactly `Threads` threads.
template <class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void block_striped_to_blocked(const Context& block, TileStorage<Threads, Items>& storage,
                                              T (&items)[Items]) {
  detail::to_blocked(detail::block_team(block, storage), items);
}

/// Moves each item to the position that `ranks`, a permutation of the block's positions, gives it.
template <Arrangement Result = Arrangement::blocked, class Context, int Threads, class T, int Items>
LANEWISE_DEVICE void block_scatter(const Context& block, TileStorage<Threads, Items>& storage, T (&items)[Items],
                                   const int (&ranks)[Items]) {
  detail::scatter<Result>(detail::block_team(block, storage), items, ranks);
}

}  // namespace lanewise
