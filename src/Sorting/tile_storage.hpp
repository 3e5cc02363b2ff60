/// @file
/// The shared memory behind exchanges and sorts, and its conflict-free layout.
#pragma once

#include <bit>
#include <cstdint>

#include <lanewise/Accelerator/warp.hpp>
#include <lanewise/Constants/block_size.hpp>

namespace lanewise {

namespace detail {
inline constexpr int shared_banks = 32;

/// Whether a vector of padding after each row of banks, or each thread's items if those are more, avoids conflicts.
/// That leaves addresses a constant apart, where a swizzle takes a register for each of up to eight.
LANEWISE_HOST_DEVICE constexpr bool suits_padding(int items) { return items >= 8 && (items & (items - 1)) == 0; }

/// A word for each item, and the padding.
LANEWISE_HOST_DEVICE constexpr int tile_words(int threads, int items) {
  return round_up(threads, shared_banks) * (items + (suits_padding(items) ? smaller(items / 8, 4) : 0));
}
}  // namespace detail

/// Shared memory for a block of `Threads` threads that hold `Items` items each, of any type. Every warp of the block
/// passes the same object. Calls of one width may follow each other directly; any other use needs a barrier between.
template <int Threads, int Items>
struct alignas(16) TileStorage {
  static_assert(Threads >= 1 && Threads <= constants::block_threads<constants::BlockSize::large>,
                "a block has at most 1,024 threads");
  static_assert(Items >= 1, "a thread holds at least one item");
  /// The tile, then a word for each thread.
  std::uint32_t words[detail::tile_words(Threads, Items) + round_up(Threads, detail::shared_banks)];
};

namespace detail {

/// One word of each of a block's items in shared memory. Item i of thread t is at position t * Items + i. A logical
/// warp of `Width` lanes meets no bank conflict, whether it goes through its positions blocked or striped.
template <int Items, int Width>
class TileWords {
 public:
  // A narrow logical warp keeps to its own banks, so it must move single words.
  static constexpr unsigned banks = Width < shared_banks ? Width : shared_banks;
  static constexpr int vector_words = banks < shared_banks ? 1 : (Items % 4 == 0 ? 4 : (Items % 2 == 0 ? 2 : 1));
  struct alignas(4 * vector_words) [[gnu::may_alias]] Vector {
    std::uint32_t word[vector_words];
  };

  LANEWISE_DEVICE explicit TileWords(std::uint32_t* words) : words_{words} {}

  [[nodiscard]] LANEWISE_DEVICE std::uint32_t& at(unsigned position) const { return words_[address(position)]; }

  /// The `vector_words` words from a position on that is a multiple of that.
  [[nodiscard]] LANEWISE_DEVICE Vector& vector_at(unsigned position) const {
    return reinterpret_cast<Vector&>(at(position));
  }

  LANEWISE_DEVICE void store_blocked(int thread, const std::uint32_t (&items)[Items]) const {
    LANEWISE_UNROLL
    for (int first = 0; first < Items; first += vector_words) {
      Vector vector;
      LANEWISE_UNROLL
      for (int i = 0; i < vector_words; ++i) vector.word[i] = items[first + i];
      vector_of(thread, first) = vector;
    }
  }

  LANEWISE_DEVICE void load_blocked(int thread, std::uint32_t (&items)[Items]) const {
    LANEWISE_UNROLL
    for (int first = 0; first < Items; first += vector_words) {
      const Vector vector = vector_of(thread, first);
      LANEWISE_UNROLL
      for (int i = 0; i < vector_words; ++i) items[first + i] = vector.word[i];
    }
  }

  /// The part that belongs to the logical warp of `thread`, whose positions then count from 0.
  [[nodiscard]] LANEWISE_DEVICE TileWords of_warp(unsigned thread) const {
    return TileWords{words_ + origin(thread / Width)};
  }

  /// at() for the first logical warp's positions alone, which is cheaper.
  [[nodiscard]] LANEWISE_DEVICE std::uint32_t& within_warp(unsigned position) const {
    const unsigned swizzled = swizzle(position);
    return words_[banks == shared_banks ? swizzled : swizzled / banks * shared_banks + swizzled % banks];
  }

 private:
  // Lanes that are served together collide in groups of `ways`, a multiple of `period` words apart.
  static constexpr unsigned even_factor = 1U << std::countr_zero(unsigned{Items});
  static constexpr unsigned ways = (even_factor < banks ? even_factor : banks) / vector_words;
  static constexpr unsigned period = even_factor < banks ? banks : even_factor;

  static constexpr bool padded = banks == shared_banks && suits_padding(Items);

  /// No padding lies among a thread's items.
  [[nodiscard]] LANEWISE_DEVICE Vector& vector_of(int thread, int item) const {
    return padded ? (&vector_at(thread * Items))[item / vector_words] : vector_at(thread * Items + item);
  }

  LANEWISE_DEVICE static unsigned swizzle(unsigned position) {
    if constexpr (padded) return position + position / period * vector_words;
    return position ^ (position / (period / vector_words) & ((ways - 1) * vector_words));
  }

  LANEWISE_DEVICE static unsigned origin(unsigned warp) {
    constexpr unsigned abreast = shared_banks / banks;
    return warp / abreast * tile_words(Width, Items) + warp % abreast * banks;
  }

  LANEWISE_DEVICE static unsigned address(unsigned position) {
    if constexpr (banks == shared_banks) {
      return swizzle(position);
    } else {
      const unsigned swizzled = swizzle(position % (Width * Items));
      return origin(position / (Width * Items)) + swizzled / banks * shared_banks + swizzled % banks;
    }
  }

  std::uint32_t* words_;
};

/// Calls `move(words)` on each 32-bit plane of the items in turn; it rewrites the array that it is given.
template <class T, int Items, class Move>
LANEWISE_DEVICE void for_each_plane(T (&items)[Items], Move move) {
  Words<T> split[Items];
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) split[i] = Words<T>::of(items[i]);
  LANEWISE_UNROLL
  for (int plane = 0; plane < Words<T>::size; ++plane) {
    std::uint32_t words[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) words[i] = split[i].word[plane];
    move(words);
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) split[i].word[plane] = words[i];
  }
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) items[i] = split[i].value();
}

}  // namespace detail
}  // namespace lanewise
