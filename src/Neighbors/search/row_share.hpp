/// @file
/// One thread's share in storing a row.
#pragma once

#include <lanewise/Accelerator/pipes.hpp>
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

  /// Several sharers store single components side by side, so that each store fills whole sectors of memory.
  template <class T, class ComponentAt, class TripleAt>
  LANEWISE_HOST_DEVICE void store_triples(Vec3<T>* array, int size, ComponentAt component_at,
                                          TripleAt triple_at) const {
    if constexpr (Sharers == 1) {
      store(array, size, triple_at);
    } else {
      // A sharer's three words of each turn are always of the same places and axes.
      int places[3];
      int axes[3];
      LANEWISE_UNROLL
      for (unsigned i = 0; i < 3; ++i) {
        places[i] = unhoisted(static_cast<int>((i * Sharers + own) / 3));
        axes[i] = unhoisted(static_cast<int>((i * Sharers + own) % 3));
      }
      T* words = &array->x + own;
      LANEWISE_NO_UNROLL
      for (int first = 0; first < size; first += Sharers, words += 3 * Sharers) {
        LANEWISE_UNROLL
        for (int i = 0; i < 3; ++i) {
          if (places[i] < size - first) words[i * Sharers] = component_at(first + places[i], axes[i]);
        }
      }
    }
  }
};

}  // namespace lanewise::detail
