/// @file
/// Sorting one tile from device memory to device memory: the core of every host-called kernel.
#pragma once

#include <lanewise/Accelerator/launch_shape.hpp>
#include <lanewise/Sorting/host/job.hpp>
#include <lanewise/Sorting/ranked_sort.hpp>

namespace lanewise::detail {

/// The positions in a team's tile of the items that a thread holds when each warp stripes its own part.
template <int Lanes>
struct WarpStripes {
  int first;
  LANEWISE_DEVICE int operator[](int item) const { return first + item * Lanes; }
};

template <int Items, class Context, class Team>
LANEWISE_DEVICE WarpStripes<Context::lanes> warp_stripes(const Context& context, const Team& team) {
  return {(team.rank() - lane(context)) * Items + lane(context)};
}

template <class Order>
struct TileSorter {
  using Bits = typename Order::Bits;

  Order order;
  int value_bytes;

  /// Sorts the `count` keys of a team. Memory is read and written in warp stripes: for a thread's item i, the route
  /// tells whether it is `live(i)`, its `source(i)` in `in`, and its `target(i)` in `out`.
  template <int Items, class Context, class Team, class Route>
  LANEWISE_DEVICE void sort(const Context& context, const Team& team, int count, const Route& route, SortArrays in,
                            SortArrays out) const {
    const WarpTeam<Context, Context::lanes, Items> warp{context, shared<std::uint32_t>(context)};
    Bits codes[Items] = {};
    if (team.busy()) {
      const Bits padding = order.codec.decode(~Bits{0});
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i)
        codes[i] = route.live(i) ? static_cast<const Bits*>(in.keys)[route.source(i)] : padding;
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) codes[i] = order.codec.encode(codes[i]);
      to_blocked(warp, codes);
    }
    std::uint32_t ranks[Items] = {};
    if constexpr (Order::ranked) {
      ranked_sort(team, codes, ranks, count, [this](Bits code) { return order.digest(code); });
    } else {
      network_sort(team, codes, CodeLess{});
    }
    if (team.busy() && out.keys != nullptr) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) codes[i] = order.codec.decode(codes[i]);
      store(warp, route, codes, out.keys);
    }
    if constexpr (Order::ranked) {
      if (value_bytes == 4) move_values<std::uint32_t>(context, warp, team, route, ranks, in.values, out.values);
      if (value_bytes == 8) move_values<std::uint64_t>(context, warp, team, route, ranks, in.values, out.values);
    }
  }

  /// Sorts `count` keys with the whole block. Key number p comes from `source(p)` and the result starts at `target`.
  template <int Items, class Context, class Source>
  LANEWISE_DEVICE void sort_in_block(const Context& context, int count, Source source, SortArrays in,
                                     std::int64_t target, SortArrays out) const {
    const BlockTeam<Context, Items> team{context, shared<std::uint32_t>(context), context.threads(),
                                         round_up(divide_up(count, Items), Context::lanes)};
    const auto positions = warp_stripes<Items>(context, team);
    sort<Items>(context, team, count, BlockRoute<Context::lanes, Source>{positions, count, source, target}, in, out);
  }

 private:
  template <int Lanes, class Source>
  struct BlockRoute {
    WarpStripes<Lanes> positions;
    int count;
    Source source_of;
    std::int64_t start;

    LANEWISE_DEVICE bool live(int item) const { return item * Lanes < count - positions.first; }
    LANEWISE_DEVICE auto source(int item) const { return source_of(positions[item]); }
    LANEWISE_DEVICE std::int64_t target(int item) const { return start + positions.first + item * Lanes; }
  };

  template <class Warp, class Route, class T, int Items>
  LANEWISE_DEVICE static void store(const Warp& warp, const Route& route, T (&items)[Items], void* array) {
    to_striped(warp, items);
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (route.live(i)) static_cast<T*>(array)[route.target(i)] = items[i];
    }
  }

  template <class Value, class Context, class Warp, class Team, class Route, int Items>
  LANEWISE_DEVICE static void move_values(const Context& context, const Warp& warp, const Team& team,
                                          const Route& route, const std::uint32_t (&ranks)[Items], const void* in,
                                          void* out) {
    Value values[Items] = {};
    if (team.busy() && in != nullptr) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) values[i] = route.live(i) ? static_cast<const Value*>(in)[route.source(i)] : 0;
    } else if (team.busy()) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) values[i] = route.live(i) ? static_cast<Value>(route.source(i)) : 0;
    }
    exchange(team, values, warp_stripes<Items>(context, team), ranks);
    if (team.busy()) store(warp, route, values, out);
  }
};

/// The shared memory that TileSorter takes, from the start of the block's.
LANEWISE_HOST_DEVICE constexpr std::size_t tile_shared_bytes(int threads, int items) {
  return sizeof(std::uint32_t) * tile_storage_words(threads, items);
}

}  // namespace lanewise::detail
