/// @file
/// One check for every form of the sorts that the host calls.
#pragma once

#include <optional>

#include <lanewise/Sorting/sort.hpp>

#include "Sorting/keys.hpp"
#include "support/support.hpp"

namespace lanewise::test {

enum class Form { keys, keys_in_place, pairs, pairs_in_place, values_in_place, argsort, argsort_with_keys };

inline constexpr std::array all_forms{
    Form::keys,    Form::keys_in_place,    Form::pairs, Form::pairs_in_place, Form::values_in_place,
    Form::argsort, Form::argsort_with_keys};

template <class Key>
bool ordered_by(const SortOptions& options, Key a, Key b) {
  if (options.direction == Direction::descending) std::swap(a, b);
  if (options.begin_bit == 0 && !options.end_bit) return goes_before(a, b);
  constexpr int width = 8 * sizeof(Key);
  const auto field = [&](Key key) {
    const std::uint64_t biased = bits_of(key) ^ std::uint64_t{std::is_signed_v<Key>} << (width - 1);
    return biased << (64 - options.end_bit.value_or(width)) >>
           (64 - options.end_bit.value_or(width) + options.begin_bit);
  };
  return field(a) < field(b);
}

template <class Key, class Value>
void call_sort(Stream& stream, Form form, const Segments* segments, const SortOptions& options, Buffer<Key>& keys,
               Buffer<Value>& values, Buffer<Key>& keys_out, Buffer<Value>& values_out) {
  const auto sort_keys = [&](auto&... ranges) {
    segments ? segmented_sort(stream, ranges..., *segments, options) : lanewise::sort(stream, ranges..., options);
  };
  const auto sort_both = [&](auto&... ranges) {
    segments ? segmented_sort_pairs(stream, ranges..., *segments, options) : sort_pairs(stream, ranges..., options);
  };
  const auto find_order = [&](auto&... ranges) {
    segments ? segmented_argsort(stream, ranges..., *segments, options) : argsort(stream, ranges..., options);
  };
  if (form == Form::keys) sort_keys(keys, keys_out);
  if (form == Form::keys_in_place) sort_keys(keys_out);
  if (form == Form::pairs) sort_both(keys, values, keys_out, values_out);
  if (form == Form::pairs_in_place) sort_both(keys_out, values_out);
  if (form == Form::values_in_place) sort_both(keys, values_out, keys_out, values_out);
  if (form == Form::argsort) find_order(keys, values_out);
  if (form == Form::argsort_with_keys) find_order(keys, keys_out, values_out);
}

/// Sorts `input`, whole or in the segments that `expected` lists, and checks every position of the outputs.
template <class Key, class Value>
void check_sort(Stream& stream, const std::vector<Key>& input, Form form, const SortOptions& options,
                const Segments* segments = nullptr, std::vector<Segment> expected = {}, bool captured = false) {
  if (segments == nullptr) expected = {{0, std::ssize(input)}};
  std::vector<Value> positions(input.size());
  std::iota(positions.begin(), positions.end(), 0);
  const bool keys_in_place = form == Form::keys_in_place || form == Form::pairs_in_place;
  const bool values_in_place = form == Form::pairs_in_place || form == Form::values_in_place;
  std::vector<Key> untouched_keys = keys_in_place ? input : std::vector<Key>(input.size(), Key{77});
  std::vector<Value> untouched_values = values_in_place ? positions : std::vector<Value>(input.size(), Value(-1));
  Buffer<Key> keys = upload(stream, input);
  Buffer<Value> values = upload(stream, positions);
  Buffer<Key> keys_out = upload(stream, untouched_keys);
  Buffer<Value> values_out = upload(stream, untouched_values);
  const auto work = [&] { call_sort(stream, form, segments, options, keys, values, keys_out, values_out); };
  if (captured) {
    stream.capture(work).replay();
  } else {
    work();
  }

  std::vector<Key> output = download(stream, keys_out);
  std::vector<Value> sources = download(stream, values_out);
  const std::vector<Value> none;
  bool right =
      input.empty() || std::memcmp(download(stream, keys).data(), input.data(), input.size() * sizeof(Key)) == 0;
  for (const auto [begin, end] : expected) {
    for (std::int64_t i = begin; i < end && form == Form::argsort; ++i) output[i] = input.at(sources[i]);
    right &= is_sorted_from(
        input, output, form >= Form::pairs ? sources : none, begin, end,
        [&](Key a, Key b) { return ordered_by(options, a, b); }, options.stable || form >= Form::argsort);
    std::copy(output.begin() + begin, output.begin() + end, untouched_keys.begin() + begin);
    std::copy(sources.begin() + begin, sources.begin() + end, untouched_values.begin() + begin);
  }
  right &= sources == untouched_values &&
           (input.empty() || std::memcmp(output.data(), untouched_keys.data(), input.size() * sizeof(Key)) == 0);
  BOOST_TEST(right, input.size() << " keys of " << typeid(Key).name() << ", values of " << sizeof(Value)
                                 << " bytes, form " << static_cast<int>(form) << ", stable " << options.stable
                                 << ", direction " << static_cast<int>(options.direction));
}

/// Calls `check(Key{}, Value{}, pattern, form, options)` with the combination that has this number. Successive numbers
/// go through all of each.
template <class Check>
void with_combination(unsigned number, std::mt19937_64& random, Check check) {
  const SortOptions options{.direction = random() % 2 == 0 ? Direction::ascending : Direction::descending,
                            .stable = random() % 2 == 0};
  const auto with_key = [&](auto key) {
    const Pattern pattern = all_patterns[(number + number / 6) % all_patterns.size()];
    const Form form = all_forms[number % all_forms.size()];
    random() % 2 == 0 ? check(key, std::uint32_t{}, pattern, form, options)
                      : check(key, std::int64_t{}, pattern, form, options);
  };
  if (number % 6 == 0) with_key(std::uint32_t{});
  if (number % 6 == 1) with_key(float{});
  if (number % 6 == 2) with_key(std::int64_t{});
  if (number % 6 == 3) with_key(std::int32_t{});
  if (number % 6 == 4) with_key(double{});
  if (number % 6 == 5) with_key(std::uint64_t{});
}

}  // namespace lanewise::test
