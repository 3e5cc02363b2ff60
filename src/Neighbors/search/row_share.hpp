/// @file
/// One thread's share in storing a row.
#pragma once

#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::detail {

/// `Sharers` threads take the places of a row in turn.
template <int Sharers>
struct RowShare {
  static constexpr int sharers = Sharers;

  int own = 0;

  /// Calls `visit(place)`. A GPU unrolls `Turns` turns, so that their waits overlap.
  template <int Turns = 1, class Visit>
  LANEWISE_HOST_DEVICE void for_each(int size, Visit visit) const {
    constexpr int turns = Sharers == 1 ? 1 : Turns;
    LANEWISE_NO_UNROLL
    for (int first = own; first < size; first += turns * Sharers) {
      LANEWISE_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        if (turn == 0 || turn * Sharers < size - first) visit(first + turn * Sharers);
      }
    }
  }

  /// Stores `size` values, and then padding up to `end`.
  template <int Turns = 1, class T, class ValueAt>
  LANEWISE_HOST_DEVICE void store(T* array, int size, int end, T padding, ValueAt value_at) const {
    if constexpr (Sharers == 1) {
      for (int place = 0; place < size; ++place) array[place] = value_at(place);
      for (int place = size; place < end; ++place) array[place] = padding;
    } else {
      array += own;
      int first = own;
      LANEWISE_NO_UNROLL
      do {
        T values[Turns];
        LANEWISE_UNROLL
        for (int turn = 0; turn < Turns; ++turn)
          values[turn] = turn * Sharers < size - first ? value_at(first + turn * Sharers) : padding;
        LANEWISE_UNROLL
        for (int turn = 0; turn < Turns; ++turn) {
          if (turn * Sharers < end - first) store_streaming(array + turn * Sharers, values[turn]);
        }
        array += Turns * Sharers;
      } while ((first += Turns * Sharers) < end);
    }
  }

  /// The same for triples, padded with zeros. Several sharers store single components side by side, so that each store
  /// fills whole sectors of memory.
  template <class T, class ComponentAt>
  LANEWISE_HOST_DEVICE void store_triples(Vec3<T>* array, int size, int end, ComponentAt component_at) const {
    if constexpr (Sharers == 1) {
      store(array, size, end, Vec3<T>{},
            [&](int place) { return Vec3<T>{component_at(place, 0), component_at(place, 1), component_at(place, 2)}; });
    } else {
      // A sharer's three words of each turn are always of the same places and axes.
      constexpr int turns = 2;
      T* words = &array->x + own;
      LANEWISE_NO_UNROLL
      for (int first = 0; first < end; first += turns * Sharers, words += 3 * turns * Sharers) {
        const auto place_of = [&](unsigned i) { return static_cast<int>((i % 3 * Sharers + own) / 3); };
        const auto before = [&](unsigned i, int limit) { return place_of(i) < limit - first - int(i / 3 * Sharers); };
        T values[3 * turns];
        LANEWISE_UNROLL
        for (unsigned i = 0; i < 3 * turns; ++i) {
          values[i] =
              before(i, size) ? component_at(first + i / 3 * Sharers + place_of(i), (i % 3 * Sharers + own) % 3) : T{};
        }
        LANEWISE_UNROLL
        for (unsigned i = 0; i < 3 * turns; ++i) {
          if (before(i, end)) store_streaming(words + i * Sharers, values[i]);
        }
      }
    }
  }
};

}  // namespace lanewise::detail
