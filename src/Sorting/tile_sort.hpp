/// @file
/// What the warp and block sorts share: their options, and the choice of method.
#pragma once

#include <lanewise/Sorting/order.hpp>
#include <lanewise/Sorting/ranked_sort.hpp>

namespace lanewise {

/// The compile-time options of a warp or block sort.
struct TileOptions {
  bool stable = false;  ///< equal keys keep the order that they have in the blocked input
  Arrangement result = Arrangement::blocked;
  int smallest = 0;  ///< if positive, only this many positions are wanted, and the rest are left unspecified
};

/// The count of a tile in which every position holds a key.
struct WholeTile {};

namespace detail {

/// The values of a sort of keys alone.
struct NoValue {};

template <class Less, class Key>
inline constexpr bool sorts_by_code =
    is_numeric_key<Key> && (std::is_same_v<Less, Ascending> || std::is_same_v<Less, Descending>);

/// A key with its place in the input.
template <class Key>
struct Placed {
  Key key;
  int position;
};

/// Orders Keyed items of Placed keys: those past the count go last and are never compared, and ties go by position.
template <class Less>
struct ByKeyThenPosition {
  static constexpr bool breaks_ties = true;
  Less less;
  int count;
  bool whole;

  template <class Item>
  LANEWISE_DEVICE bool operator()(const Item& first, const Item& second) const {
    const auto& a = first.key;
    const auto& b = second.key;
    const bool earlier = a.position < b.position;
    if (!whole && larger(a.position, b.position) >= count) return earlier;
    return less(select(earlier, b.key, a.key), select(earlier, a.key, b.key)) != earlier;
  }
};

/// Sorts by network with the values riding along. `wrap(key, position)` makes what `order` compares.
template <class Team, class Key, class Value, int Items, class Wrap, class Unwrap, class Order>
LANEWISE_DEVICE void sort_keyed(const Team& team, Key (&keys)[Items], Value (&values)[Items], int keep, Wrap wrap,
                                Unwrap unwrap, Order order) {
  using Sortable = decltype(wrap(keys[0], 0));
  struct Bare {
    Sortable key;
  };
  constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  std::conditional_t<has_values, Keyed<Sortable, Value>, Bare> items[Items];
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) {
    items[i].key = wrap(keys[i], team.rank() * Items + i);
    if constexpr (has_values) items[i].payload = values[i];
  }
  network_sort(team, items, order, keep);
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) {
    keys[i] = unwrap(items[i].key);
    if constexpr (has_values) values[i] = items[i].payload;
  }
}

/// Sorts a team's blocked tile into the blocked arrangement, by the cheapest method that the options allow.
template <TileOptions Options, bool HasStorage, class Team, class Key, class Value, int Items, class Less, class Count>
LANEWISE_DEVICE void sort_tile(const Team& team, Key (&keys)[Items], Value (&values)[Items], Less less, Count given) {
  static_assert(Items <= max_network_items, "a thread sorts between 1 and 128 items");
  static_assert(std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Value>,
                "lanes exchange trivially copyable types only");
  static_assert(!std::is_arithmetic_v<Less>,
                "the comparator comes before the count: pass Ascending{} for the default order");
  constexpr bool whole = std::is_same_v<Count, WholeTile>;
  static_assert(whole || std::is_integral_v<Count>, "the count of a partial tile is an integer");
  constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  constexpr bool by_code = sorts_by_code<Less, Key>;
  constexpr bool ties_matter = has_values || (Options.stable && std::is_floating_point_v<Key>);
  constexpr bool ranked = HasStorage && Items >= 2 && Options.smallest == 0 && (ties_matter || sizeof(Key) > 4);
  constexpr int keep =
      Options.smallest > 0 ? std::bit_ceil(unsigned{(Options.smallest + Items - 1) / Items}) : all_threads;
  int count = 1 << 30;
  if constexpr (!whole) count = static_cast<int>(given);

  if constexpr (by_code && (ranked || !ties_matter)) {
    using Code = typename Less::template Code<Key>;
    Code codes[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i)
      codes[i] = whole || team.rank() * Items + i < count ? Less::encode(keys[i]) : ~Code{0};
    if constexpr (ranked) {
      std::uint32_t ranks[Items] = {};
      ranked_sort(team, codes, ranks,
                  [](Code code) { return Options.stable ? Less::template codec<Key>().merge_zeros(code) : code; });
      if constexpr (has_values) exchange(team, values, Blocked{}, ranks);
    } else {
      network_sort(team, codes, CodeLess{}, keep);
    }
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) keys[i] = Less::template decode<Key>(codes[i]);
  } else if constexpr (Options.stable || !whole) {
    sort_keyed(
        team, keys, values, keep, [](const Key& key, int position) { return Placed<Key>{key, position}; },
        [](const Placed<Key>& placed) { return placed.key; }, ByKeyThenPosition<Less>{less, count, whole});
  } else if constexpr (by_code) {
    sort_keyed(
        team, keys, values, keep, [](Key key, int) { return Less::encode(key); },
        [](auto code) { return Less::template decode<Key>(code); }, ByKey<CodeLess>{});
  } else {
    sort_keyed(
        team, keys, values, keep, [](const Key& key, int) { return key; }, [](const Key& key) { return key; },
        ByKey<Less>{less});
  }
}

/// sort_tile() on a team with storage, into the arrangement that the options ask for.
template <TileOptions Options, class Team, class Key, class Value, int Items, class Less, class Count>
LANEWISE_DEVICE void sort_with_storage(const Team& team, Key (&keys)[Items], Value (&values)[Items], Less less,
                                       Count count) {
  sort_tile<Options, true>(team, keys, values, less, count);
  if constexpr (Options.result == Arrangement::striped) {
    to_striped(team, keys);
    if constexpr (!std::is_same_v<Value, NoValue>) to_striped(team, values);
  }
}

/// Keeps an array of values from being taken for a comparator.
template <class Less>
concept Comparison = !std::is_array_v<Less>;

}  // namespace detail
}  // namespace lanewise
