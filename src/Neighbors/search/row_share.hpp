/// @file
/// One thread's share in storing a row.
#pragma once

#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::detail {

/// `Sharers` threads take the places of a row in turn.
template <int Sharers>
struct RowShare {
  int own = 0;

  [[nodiscard]] LANEWISE_HOST_DEVICE bool leads() const { return own == 0; }

  template <class Visit>
  LANEWISE_HOST_DEVICE void for_each(int size, Visit visit) const {
    LANEWISE_NO_UNROLL
    for (int place = own; place < size; place += Sharers) visit(place);
  }

  template <class T, class ValueAt>
  LANEWISE_HOST_DEVICE void store(T* array, int size, ValueAt value_at) const {
    array += own;
    for_each(size, [&](int place) {
      *array = value_at(place);
      array += Sharers;
    });
  }

  /// Several sharers store single components side by side, so that each store fills whole sectors of memory. They ask
  /// for components up to a multiple of `Sharers` places.
  template <class T, class ComponentAt, class TripleAt>
  LANEWISE_HOST_DEVICE void store_triples(Vec3<T>* array, int size, ComponentAt component_at,
                                          TripleAt triple_at) const {
    if constexpr (Sharers == 1) {
      store(array, size, triple_at);
    } else {
      T* words = &array->x + own;
      LANEWISE_NO_UNROLL
      for (int first = 0; first < size; first += Sharers, words += 3 * Sharers) {
        LANEWISE_UNROLL
        for (int turn = 0; turn < 3; ++turn) {
          const unsigned word = turn * Sharers + own;
          const T component = component_at(first + word / 3, word % 3);
          if (static_cast<int>(word / 3) < size - first) words[turn * Sharers] = component;
        }
      }
    }
  }
};

}  // namespace lanewise::detail
