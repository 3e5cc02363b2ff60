/// @file
/// Sorting arrays in device memory, called from the host.
///
/// Ranges are Buffers or spans; on the CPU platform, vectors too. Keys are 32- or 64-bit integers or floats, in the
/// order of order.hpp; values are any trivially copyable type of 4 or 8 bytes. An output is either its input or does
/// not overlap it. Calls queue work without waiting and can be captured in a graph; the stream owns the scratch space.
///
/// The segmented forms sort each segment by itself, and write nothing outside the segments. A segment that does not
/// lie within the array is skipped, and the next synchronisation throws InvalidInput.
#pragma once

#include <cstdint>
#include <optional>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Sorting/segments.hpp>

namespace lanewise {

/// Which keys go first.
enum class Direction { ascending, descending };

/// The options of a sort that the host calls.
struct SortOptions {
  Direction direction = Direction::ascending;
  bool stable = false;              ///< equal keys keep their order; argsort always does that
  int begin_bit = 0;                ///< lower bits of an integer key are ignored
  std::optional<int> end_bit = {};  ///< this and higher bits of an integer key are ignored
};

/// A Buffer, span, vector or array.
template <class Range>
concept ArrayRange = requires(Range& range) {
  range.data();
  range.size();
};

namespace detail {

enum class KeyKind { unsigned_integer, signed_integer, floating };

/// A range without its type; absent if `element_bytes` is 0.
struct RawRange {
  void* data = nullptr;
  std::int64_t size = 0;
  int element_bytes = 0;
};

/// Without `values_in`, `values_out` gets the positions that the keys came from.
struct SortRanges {
  KeyKind kind;
  RawRange keys_in, values_in, keys_out, values_out;
};

void sort_ranges(Stream& stream, const SortRanges& ranges, const Segments* segments, const SortOptions& options);

/// The CPU platform's counterpart of a warp sort, for code that is already running on its threads.
void sort_on_this_thread(std::span<std::uint64_t> keys);

template <class Range>
RawRange raw(const Range& range) {
  using Element = ElementOf<Range>;
  static_assert(std::is_trivially_copyable_v<Element> && (sizeof(Element) == 4 || sizeof(Element) == 8),
                "keys and values have 4 or 8 bytes: argsort, then gather, for other values");
  return {const_cast<Element*>(range.data()), static_cast<std::int64_t>(range.size()), sizeof(Element)};
}

template <class In, class Out>
RawRange raw_output(Out& range) {
  static_assert(!std::is_const_v<std::remove_pointer_t<decltype(range.data())>>, "a sort's output cannot be const");
  static_assert(std::is_same_v<ElementOf<In>, ElementOf<Out>>, "a sort's output has the type of its input");
  return raw(range);
}

template <class In>
SortRanges keys_only_in(const In& keys) {
  using Key = ElementOf<In>;
  static_assert(std::is_arithmetic_v<Key>, "the host's sorts take integer or floating keys");
  constexpr KeyKind integer = std::is_signed_v<Key> ? KeyKind::signed_integer : KeyKind::unsigned_integer;
  return {.kind = std::is_floating_point_v<Key> ? KeyKind::floating : integer, .keys_in = raw(keys)};
}

template <class In, class Out>
SortRanges keys_of(const In& keys, Out& sorted) {
  SortRanges ranges = keys_only_in(keys);
  ranges.keys_out = raw_output<In>(sorted);
  return ranges;
}

template <class In, class Out>
SortRanges with_values(SortRanges ranges, const In& values, Out& sorted) {
  ranges.values_in = raw(values);
  ranges.values_out = raw_output<In>(sorted);
  return ranges;
}

/// @throws InvalidInput if the last of `count` positions is above `greatest`.
void require_index_room(std::uint64_t count, std::uint64_t greatest);

template <class Out>
SortRanges with_indices(SortRanges ranges, Out& indices) {
  static_assert(IndexRange<Out>, "argsort writes 32- or 64-bit integers");
  require_index_room(indices.size(), std::numeric_limits<ElementOf<Out>>::max());
  ranges.values_out = raw_output<Out>(indices);
  return ranges;
}

}  // namespace detail

/// Copies keys in sorted order.
template <ArrayRange In, ArrayRange Out>
void sort(Stream& stream, const In& keys, Out&& sorted, const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::keys_of(keys, sorted), nullptr, options);
}

/// Sorts keys in place.
template <ArrayRange Keys>
void sort(Stream& stream, Keys&& keys, const SortOptions& options = {}) {
  lanewise::sort(stream, keys, keys, options);
}

/// Copies keys and their values in sorted order.
template <ArrayRange Keys, ArrayRange Values, ArrayRange SortedKeys, ArrayRange SortedValues>
void sort_pairs(Stream& stream, const Keys& keys, const Values& values, SortedKeys&& sorted_keys,
                SortedValues&& sorted_values, const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_values(detail::keys_of(keys, sorted_keys), values, sorted_values), nullptr,
                      options);
}

/// Sorts keys and their values in place.
template <ArrayRange Keys, ArrayRange Values>
void sort_pairs(Stream& stream, Keys&& keys, Values&& values, const SortOptions& options = {}) {
  sort_pairs(stream, keys, values, keys, values, options);
}

/// Writes the positions of the keys in stable sorted order.
template <ArrayRange Keys, ArrayRange Indices>
void argsort(Stream& stream, const Keys& keys, Indices&& indices, const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_indices(detail::keys_only_in(keys), indices), nullptr, options);
}

/// Writes the keys in stable sorted order, and the positions that they came from.
template <ArrayRange Keys, ArrayRange SortedKeys, ArrayRange Indices>
void argsort(Stream& stream, const Keys& keys, SortedKeys&& sorted_keys, Indices&& indices,
             const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_indices(detail::keys_of(keys, sorted_keys), indices), nullptr, options);
}

/// Copies each segment's keys in sorted order.
template <ArrayRange In, ArrayRange Out>
void segmented_sort(Stream& stream, const In& keys, Out&& sorted, const Segments& segments,
                    const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::keys_of(keys, sorted), &segments, options);
}

/// Sorts each segment's keys in place.
template <ArrayRange Keys>
void segmented_sort(Stream& stream, Keys&& keys, const Segments& segments, const SortOptions& options = {}) {
  segmented_sort(stream, keys, keys, segments, options);
}

/// Copies each segment's keys and values in sorted order.
template <ArrayRange Keys, ArrayRange Values, ArrayRange SortedKeys, ArrayRange SortedValues>
void segmented_sort_pairs(Stream& stream, const Keys& keys, const Values& values, SortedKeys&& sorted_keys,
                          SortedValues&& sorted_values, const Segments& segments, const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_values(detail::keys_of(keys, sorted_keys), values, sorted_values), &segments,
                      options);
}

/// Sorts each segment's keys and values in place.
template <ArrayRange Keys, ArrayRange Values>
void segmented_sort_pairs(Stream& stream, Keys&& keys, Values&& values, const Segments& segments,
                          const SortOptions& options = {}) {
  segmented_sort_pairs(stream, keys, values, keys, values, segments, options);
}

/// Writes the positions, in the whole array, of each segment's keys in stable sorted order.
template <ArrayRange Keys, ArrayRange Indices>
void segmented_argsort(Stream& stream, const Keys& keys, Indices&& indices, const Segments& segments,
                       const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_indices(detail::keys_only_in(keys), indices), &segments, options);
}

/// Writes each segment's keys in stable sorted order, and the positions in the whole array that they came from.
template <ArrayRange Keys, ArrayRange SortedKeys, ArrayRange Indices>
void segmented_argsort(Stream& stream, const Keys& keys, SortedKeys&& sorted_keys, Indices&& indices,
                       const Segments& segments, const SortOptions& options = {}) {
  detail::sort_ranges(stream, detail::with_indices(detail::keys_of(keys, sorted_keys), indices), &segments, options);
}

}  // namespace lanewise
