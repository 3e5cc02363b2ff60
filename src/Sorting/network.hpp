/// @file
/// Sorting networks and the schedule of merges across lanes, as constexpr data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <lanewise/Accelerator/annotations.hpp>

namespace lanewise {

/// Puts the lesser of two items at `low` and the greater at `high`.
struct Comparator {
  std::uint8_t low;
  std::uint8_t high;
};

/// The most items in a network, and so in one thread.
inline constexpr int max_network_items = 128;

/// What a network takes as its input.
enum class NetworkKind {
  sort,   ///< any order
  clean,  ///< a bitonic sequence, as the stages across lanes leave behind
};

namespace detail {

/// What follows the four hypercube layers in M. W. Green's 60-comparator network for 16 items (Knuth, The Art of
/// Computer Programming, volume 3, section 5.3.4).
inline constexpr std::array<Comparator, 28> green_tail{
    {{5, 10},  {6, 9}, {3, 12}, {13, 14}, {7, 11},  {1, 2},   {4, 8},  {1, 4}, {7, 13},  {2, 8},
     {11, 14}, {5, 6}, {9, 10}, {2, 4},   {11, 13}, {3, 8},   {7, 12}, {6, 8}, {10, 12}, {3, 5},
     {7, 9},   {3, 4}, {5, 6},  {7, 8},   {9, 10},  {11, 12}, {6, 7},  {8, 9}}};

/// Batcher's odd-even merge of the two sorted halves of `size` items.
template <class Emit>
constexpr void odd_even_merge(int first, int size, Emit& emit) {
  const int half = size / 2;
  for (int distance = half; distance > 0; distance /= 2) {
    for (int start = distance % half; start + distance < size; start += 2 * distance) {
      for (int i = start; i < start + distance; ++i) emit(first + i, first + i + distance);
    }
  }
}

template <class Emit>
constexpr void power_of_two_sort(int first, int size, Emit& emit) {
  if (size == 16) {
    for (int bit = 1; bit < size; bit *= 2) {
      for (int i = 0; i < size; ++i) {
        if ((i & bit) == 0) emit(first + i, first + i + bit);
      }
    }
    for (const Comparator comparator : green_tail) emit(first + comparator.low, first + comparator.high);
  } else if (size > 1) {
    power_of_two_sort(first, size / 2, emit);
    power_of_two_sort(first + size / 2, size / 2, emit);
    odd_even_merge(first, size, emit);
  }
}

}  // namespace detail

/// Calls `emit(low, high)` for each comparator of the network on `size` items that start at `first`.
template <class Emit>
constexpr void for_each_comparator(NetworkKind kind, int size, Emit emit, int first = 0) {
  if (kind == NetworkKind::clean && size % 2 == 0) {
    for (int i = 0; i < size / 2; ++i) emit(first + i, first + i + size / 2);
    for_each_comparator(kind, size / 2, emit, first);
    for_each_comparator(kind, size / 2, emit, first + size / 2);
    return;
  }
  // Imagine items past the end that are greater than all others: their comparators do nothing.
  auto within = [&](int low, int high) {
    if (high < first + size) emit(low, high);
  };
  detail::power_of_two_sort(first, static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))), within);
}

/// The comparators of a network on `Items` items, in order.
template <NetworkKind Kind, int Items>
inline constexpr auto network = [] {
  static_assert(Items >= 1 && Items <= max_network_items, "a thread sorts between 1 and 128 items");
  constexpr std::size_t size = [] {
    std::size_t count = 0;
    for_each_comparator(Kind, Items, [&count](int, int) { ++count; });
    return count;
  }();
  std::array<Comparator, size> comparators{};
  std::size_t next = 0;
  for_each_comparator(Kind, Items, [&](int low, int high) {
    comparators[next++] = {static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high)};
  });
  return comparators;
}();

/// Visits the half stages that follow a flip between two runs of `run` lanes.
template <bool Unroll = false, class Half>
LANEWISE_HOST_DEVICE constexpr void for_each_half_stage(int run, Half half) {
  LANEWISE_UNROLL_IF(Unroll)
  for (int mask = run / 2; mask > 0; mask /= 2) half(mask);
}

/// Visits the stages that merge the sorted items of `lanes` lanes into one blocked sequence.
///
/// In `flip(mask)`, item i of a lane meets the i-th last item of the lane that differs by `mask`; in `half(mask)` it
/// meets item i. The lower lane keeps the lesser. In `clean()`, each lane runs its cleaning network. A lane whose
/// partner is past `lanes` sits the stage out. With `keep`, a power of two, below `lanes`, only the first `keep` lanes
/// end up right, in fewer stages.
template <bool Unroll = false, class Flip, class Half, class Clean>
LANEWISE_HOST_DEVICE constexpr void for_each_merge_stage(int lanes, int keep, Flip flip, Half half, Clean clean) {
  LANEWISE_UNROLL_IF(Unroll)
  for (int distance = 1; distance < lanes; distance *= 2) {
    const int run = distance < keep ? distance : keep;
    flip(distance | (run - 1));
    for_each_half_stage<Unroll>(run, half);
    clean();
  }
}

/// One stage of for_each_merge_stage().
struct MergeStage {
  enum class Kind { flip, half, clean };
  Kind kind;
  int mask;  ///< 0 for `clean`
};

/// The stages that merge `Lanes` lanes, in order.
template <int Lanes>
inline constexpr auto merge_schedule = [] {
  constexpr std::size_t levels = std::bit_width(unsigned{Lanes - 1});
  std::array<MergeStage, levels*(levels + 3) / 2> stages{};
  std::size_t next = 0;
  for_each_merge_stage(
      Lanes, Lanes, [&](int mask) { stages[next++] = {MergeStage::Kind::flip, mask}; },
      [&](int mask) { stages[next++] = {MergeStage::Kind::half, mask}; },
      [&] { stages[next++] = {MergeStage::Kind::clean, 0}; });
  return stages;
}();

}  // namespace lanewise
