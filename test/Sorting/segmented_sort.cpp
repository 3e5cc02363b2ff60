#include "Sorting/sort_check.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Segments of these lengths, with a gap before each and after the last.
std::vector<Segment> lay_out(const std::vector<std::int64_t>& lengths, std::int64_t first, std::int64_t gap) {
  std::vector<Segment> segments;
  for (const std::int64_t length : lengths) {
    segments.push_back({first, first + length});
    first += length + gap;
  }
  return segments;
}

std::vector<std::int64_t> random_lengths(std::size_t count, int longest, std::mt19937_64& random) {
  std::vector<std::int64_t> lengths(count);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % (longest + 1));
  return lengths;
}

void check_segments(Stream& stream, const Segments& segments, const std::vector<Segment>& expected, std::size_t count,
                    unsigned combinations, bool captured = false) {
  std::mt19937_64 random{count};
  for (unsigned repeat = 0; repeat < combinations; ++repeat) {
    with_combination(count + repeat, random,
                     [&]<class Key, class Value>(Key, Value, Pattern pattern, Form form, SortOptions options) {
                       check_sort<Key, Value>(stream, make_keys<Key>(pattern, count, random), form, options, &segments,
                                              expected, captured);
                     });
  }
}

/// The offsets start at 5, and three keys follow the last segment.
template <class Offset>
void check_offsets(const std::vector<std::int64_t>& lengths, unsigned combinations, bool captured = false) {
  Stream stream{device()};
  const std::vector<Segment> expected = lay_out(lengths, 5, 0);
  std::vector<Offset> offsets{5};
  for (const Segment segment : expected) offsets.push_back(static_cast<Offset>(segment.end));
  const Buffer<Offset> on_device = upload(stream, offsets);
  check_segments(stream, Segments::offsets(on_device), expected, offsets.back() + 3, combinations, captured);
}

}  // namespace

BOOST_AUTO_TEST_CASE(short_segments_of_mixed_lengths) {
  std::mt19937_64 random{1};
  for (const int longest : {1, 20, 70, 600})
    check_offsets<int>(random_lengths(4000 / (longest + 9), longest, random), 14);
}

BOOST_AUTO_TEST_CASE(lengths_around_every_threshold) {
  check_offsets<std::int64_t>(
      {0, 15, 16, 17, 127, 128, 129, 256, 257, 511, 512, 513, 1024, 1025, 0, 2048, 2049, 4096, 4097, 8192, 8193},
      emulated() ? 7 : 42);
}

BOOST_AUTO_TEST_CASE(long_segments_among_short_ones) {
  check_offsets<unsigned>({3, 16'385, 0, 40, 33'000, 7}, emulated() ? 4 : 42);
  if (!emulated()) check_offsets<int>({70'000, 2, 1'200'000, 24'576}, 7);
}

BOOST_AUTO_TEST_CASE(thousands_of_segments_in_a_graph) {
  std::mt19937_64 random{2};
  std::vector<std::int64_t> lengths = random_lengths(emulated() ? 2000 : 50'000, 12, random);
  lengths[1000] = 9000;
  check_offsets<int>(lengths, 4, true);
}

BOOST_AUTO_TEST_CASE(ranges_with_gaps_in_any_order) {
  Stream stream{device()};
  std::mt19937_64 random{3};
  std::vector<std::int64_t> lengths = random_lengths(150, 50, random);
  lengths.insert(lengths.end(), {1500, 9000});
  std::vector<Segment> expected = lay_out(lengths, 2, 3);
  const std::size_t count = expected.back().end;
  std::shuffle(expected.begin(), expected.end(), random);
  std::vector<std::int64_t> begins;
  std::vector<std::int64_t> ends;
  for (const Segment segment : expected) {
    begins.push_back(segment.begin);
    ends.push_back(segment.end);
  }
  const auto device_begins = upload(stream, begins);
  const auto device_ends = upload(stream, ends);
  check_segments(stream, Segments::ranges(device_begins, device_ends), expected, count, 7);
}

BOOST_AUTO_TEST_CASE(rows_of_a_matrix) {
  Stream stream{device()};
  std::mt19937_64 random{4};
  for (const int stride : {1, 96, 700}) {
    const std::size_t rows = 5000 / (stride + 20);
    const std::vector<std::int64_t> counts = random_lengths(rows, stride, random);
    std::vector<Segment> expected = lay_out(std::vector<std::int64_t>(rows, stride), 0, 0);
    check_segments(stream, Segments::full_rows(std::ssize(counts), stride), expected, rows * stride, 3);
    for (std::size_t row = 0; row < rows; ++row) expected[row].end = expected[row].begin + counts[row];
    const auto device_counts = upload(stream, counts);
    check_segments(stream, Segments::rows(device_counts, stride), expected, rows * stride, 7);
  }
}

BOOST_AUTO_TEST_CASE(invalid_segments_write_nothing_and_fail_at_the_next_synchronisation) {
  Stream stream{device()};
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  const std::vector<int> input{9, 8, 7, 6, 5, 4, 3, 2};
  for (const auto [begin, end] :
       {Segment{-1, 2}, Segment{3, 2}, Segment{3, 7}, Segment{-huge, huge}, Segment{huge, huge}}) {
    Buffer<int> keys = upload(stream, input);
    const auto begins = upload(stream, std::vector{std::int64_t{0}, begin});
    const auto ends = upload(stream, std::vector{std::int64_t{2}, end});
    segmented_sort(stream, keys.view().subspan(1, 6), Segments::ranges(begins, ends));
    check_throws<InvalidInput>([&] { stream.synchronize(); }, "invalid offsets");
    BOOST_TEST((download(stream, keys) == std::vector<int>{9, 7, 8, 6, 5, 4, 3, 2}));
  }
  Buffer<int> keys = upload(stream, input);
  const auto counts = upload(stream, std::vector{5, 1});
  segmented_sort(stream, keys, Segments::rows(counts, 4));
  check_throws<InvalidInput>([&] { stream.synchronize(); }, "invalid offsets");
  check_throws<InvalidInput>([&] { segmented_sort(stream, keys, Segments::full_rows(9, 4)); }, "9 rows of 4");
  BOOST_TEST(download(stream, keys) == input);
}

BOOST_AUTO_TEST_CASE(offsets_that_go_back_and_forth_stay_within_the_array) {
  Stream stream{device()};
  constexpr int count = 10'000;
  std::mt19937_64 random{5};
  const std::vector<int> input = make_keys<int>(Pattern::random, count + 2, random);
  Buffer<int> keys = upload(stream, input);
  const auto offsets = upload(stream, std::vector{0, count, 0, count, 7, count, 0, count, 0, count, 0, count});
  segmented_sort(stream, keys.view().subspan(1, count), Segments::offsets(offsets));
  check_throws<InvalidInput>([&] { stream.synchronize(); }, "invalid offsets");
  const std::vector<int> output = download(stream, keys);
  BOOST_TEST((output.front() == input.front() && output.back() == input.back()));
}
