/// @file
/// Running the networks of network.hpp on a team's registers.
#pragma once

#include <utility>

#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Sorting/exchange.hpp>
#include <lanewise/Sorting/network.hpp>

namespace lanewise::detail {

/// The order of bare unsigned codes.
struct CodeLess {
  template <class Code>
  LANEWISE_DEVICE bool operator()(Code a, Code b) const {
    return a < b;
  }
};

/// An item that travels with its key.
template <class Key, class Payload>
struct Keyed {
  Key key;
  Payload payload;
};

/// Compares Keyed items, whose ties differ: both lanes of a merge stage must keep their own.
template <class Less>
struct ByKey {
  Less less;

  template <class Item>
  LANEWISE_DEVICE bool operator()(const Item& a, const Item& b) const {
    return less(a.key, b.key);
  }

  template <class Item>
  LANEWISE_DEVICE bool takes(const Item& own, const Item& other, bool lower) const {
    if constexpr (std::is_same_v<Less, CodeLess>) {
      return (other.key < own.key) == lower && other.key != own.key;
    } else {
      return less(select(lower, other.key, own.key), select(lower, own.key, other.key));
    }
  }
};

/// Whether items that tie are identical, so that it does not matter which one a lane keeps.
template <class Less>
inline constexpr bool ties_are_identical = std::is_same_v<Less, CodeLess> || requires { Less::breaks_ties; };

/// One comparator. `turn` spreads the work over the pipes.
template <class Item, class Less>
LANEWISE_DEVICE void order_pair(Item& low, Item& high, Less less, int turn) {
  if constexpr (std::is_same_v<Less, CodeLess> && sizeof(Item) == 4) {
    const Item least = smaller(low, high);
    high = turn % 3 == 0 ? larger(low, high) : other_of(low, high, least);
    low = least;
  } else {
    const bool swap = less(high, low);
    const Item least = select(swap, high, low);
    assign_if(swap, high, low);
    low = least;
  }
}

template <NetworkKind Kind, int Items, std::size_t Index>
inline constexpr int low_wire = network<Kind, Items>[Index].low;
template <NetworkKind Kind, int Items, std::size_t Index>
inline constexpr int high_wire = network<Kind, Items>[Index].high;
template <NetworkKind Kind, int Items>
inline constexpr std::size_t network_size = network<Kind, Items>.size();

template <NetworkKind Kind, class Item, int Items, class Less, std::size_t... Index>
LANEWISE_DEVICE void run_unrolled(Item (&items)[Items], [[maybe_unused]] Less less, std::index_sequence<Index...>) {
  // A braced list, because compilers limit the length of a fold.
  [[maybe_unused]] const int in_order[] = {
      0, (order_pair(items[low_wire<Kind, Items, Index>], items[high_wire<Kind, Items, Index>], less, Index), 0)...};
}

/// Runs a network on one thread's items.
template <NetworkKind Kind, class Item, int Items, class Less>
LANEWISE_DEVICE void run_network([[maybe_unused]] Item (&items)[Items], [[maybe_unused]] Less less) {
#if LANEWISE_DEVICE_PASS
  run_unrolled<Kind>(items, less, std::make_index_sequence<network_size<Kind, Items>>{});
#else
  for (const Comparator wires : network<Kind, Items>) order_pair(items[wires.low], items[wires.high], less, 0);
#endif
}

/// One thread's side of a comparator between threads. `lower` is a bool, or a constant where the side is known.
template <class Less>
struct KeepSide {
  Less less;

  template <class Item, class Side>
  LANEWISE_DEVICE void operator()(Item& own, const Item& other, Side lower, bool present) const {
    if constexpr (std::is_same_v<Less, CodeLess> && !std::is_same_v<Side, bool>) {
      own = lower ? smaller(own, other) : larger(own, other);
    } else if constexpr (ties_are_identical<Less>) {
      assign_if(present && less(other, own) == lower, own, other);
    } else {
      assign_if(present && less.takes(own, other, lower), own, other);
    }
  }
};

inline constexpr int all_threads = 1 << 30;

/// Sorts the items of a team within a warp into the blocked arrangement. Only the first `keep` threads get the right
/// ones.
template <class Team, class Item, int Items, class Less>
LANEWISE_DEVICE void network_sort(const Team& team, Item (&items)[Items], Less less, int keep = all_threads) {
  run_network<NetworkKind::sort>(items, less);
  for_each_merge_stage<Team::unrolls>(
      team.span(), keep, [&](int mask) { team.template meet<true>(items, mask, KeepSide<Less>{less}); },
      [&](int mask) { team.template meet<false>(items, mask, KeepSide<Less>{less}); },
      [&] { run_network<NetworkKind::clean>(items, less); });
}

/// The stages between `Warps` warps of one merge, in place on their words in storage. Each thread takes the same
/// columns of every warp, mirrored in the upper half, so that one exchange serves all of those stages.
template <int Warps, int Lanes, int Items, class Team>
LANEWISE_DEVICE void merge_across_warps(const Team& team) {
  using Storage = TileWords<Items, Lanes>;
  constexpr int width = Storage::vector_words;
  const auto rank = static_cast<unsigned>(team.rank());
  LANEWISE_UNROLL
  for (int turn = 0; turn < Items / width / Warps; ++turn) {
    const unsigned column = (turn * Warps * Lanes + rank % (Warps * Lanes)) * width;
    const auto vector_of = [&](int warp) -> typename Storage::Vector& {
      return team.words_of_warp(rank / (Warps * Lanes) * Warps + warp)
          .vector_at(warp < Warps / 2 ? column : Lanes * Items - width - column);
    };
    typename Storage::Vector vectors[Warps];
    LANEWISE_UNROLL
    for (int warp = 0; warp < Warps; ++warp) vectors[warp] = vector_of(warp);
    LANEWISE_UNROLL
    for (int i = 0; i < width; ++i) {
      const auto word = [&](int warp) -> std::uint32_t& {
        return vectors[warp].word[warp < Warps / 2 ? i : width - 1 - i];
      };
      const auto stage = [&](int mask) {
        LANEWISE_UNROLL
        for (int warp = 0; warp < Warps; ++warp) {
          if (warp < (warp ^ mask)) order_pair(word(warp), word(warp ^ mask), CodeLess{}, warp + i);
        }
      };
      stage(Warps - 1);
      for_each_half_stage<true>(Warps / 2, stage);
    }
    LANEWISE_UNROLL
    for (int warp = 0; warp < Warps; ++warp) vector_of(warp) = vectors[warp];
  }
}

/// Calls merge_across_warps() for a number of warps that is known only at run time.
template <int MostWarps, int Lanes, int Items, class Team>
LANEWISE_DEVICE void merge_across_warps(const Team& team, int warps) {
  if constexpr (MostWarps > 2) {
    if (warps < MostWarps) return merge_across_warps<MostWarps / 2, Lanes, Items>(team, warps);
  }
  merge_across_warps<MostWarps, Lanes, Items>(team);
}

/// From whole warps on, every stage of a merge runs within a thread, where it takes under half the instructions. The
/// words pass from the columns across warps to stripes within a warp, and on to blocks.
template <class Context, int Threads, int Items>
LANEWISE_DEVICE void sort_by_transposing(const BlockTeam<Context, Threads, Items>& team,
                                         std::uint32_t (&words)[Items]) {
  constexpr int lanes = Context::lanes;
  const auto warp = team.warp();
  network_sort(team.half_warp(), words, CodeLess{});
  LANEWISE_NO_UNROLL
  for (int warps = 1; warps * lanes <= Threads; warps *= 2) {
    LANEWISE_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      const Striped<decltype(warp)> stripes{warp};
      if (pass == 1) {
        to_blocked(warp, words);
      } else if (warp.store_blocked(words); warps == 1) {
        // Reading the upper half backwards makes the flip a half stage.
        warp.sync();
        LANEWISE_UNROLL
        for (int i = 0; i < Items; ++i)
          words[i] =
              warp.slot(i < Items / 2 ? stripes[i] : (Items * 3 / 2 - 1 - i) * lanes + (warp.rank() ^ (lanes - 1)));
        warp.sync();
      } else {
        team.sync();
        merge_across_warps<Threads / lanes, lanes, Items>(team, warps);
        team.sync();
        LANEWISE_UNROLL
        for (int i = 0; i < Items; ++i) words[i] = warp.slot(stripes[i]);
      }
      run_network<NetworkKind::clean>(words, CodeLess{});
    }
  }
  team.sync();
}

/// A block sorts each warp's items, and then merges warps by the same schedule.
template <class Context, int Threads, class Item, int Items, class Less>
LANEWISE_DEVICE void network_sort(const BlockTeam<Context, Threads, Items>& team, Item (&items)[Items], Less less,
                                  int keep = all_threads) {
  constexpr int lanes = Context::lanes;
  if constexpr (std::is_same_v<Less, CodeLess> && sizeof(Item) == 4 && Threads > lanes && Items >= lanes &&
                std::has_single_bit(unsigned{Items * Threads}) &&
                Threads / lanes * TileWords<Items, lanes>::vector_words <= Items) {
    if (keep >= Threads) return sort_by_transposing(team, items);
  }
  const auto warp = team.warp();
  const int kept_lanes = smaller(keep, lanes);
  const auto clean_warp = [&] {
    for_each_half_stage(kept_lanes, [&](int mask) { warp.template meet<false>(items, mask, KeepSide<Less>{less}); });
    run_network<NetworkKind::clean>(items, less);
  };
  network_sort(warp, items, less, keep);
  for_each_merge_stage(
      Threads / lanes, larger(keep / lanes, 1),
      [&](int mask) { team.template meet<true>(items, mask * lanes + kept_lanes - 1, KeepSide<Less>{less}); },
      [&](int mask) { team.template meet<false>(items, mask * lanes, KeepSide<Less>{less}); }, clean_warp);
}

}  // namespace lanewise::detail
