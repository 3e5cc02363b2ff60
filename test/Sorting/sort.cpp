#include "Sorting/sort_check.hpp"

using namespace lanewise;
using namespace lanewise::test;

namespace {

using Sizes = std::vector<std::size_t>;

void check_sizes(const Sizes& sizes, unsigned combinations) {
  Stream stream{device()};
  std::mt19937_64 random{sizes.front()};
  unsigned number = 0;
  for (const std::size_t size : sizes) {
    for (unsigned repeat = 0; repeat < combinations; ++repeat) {
      with_combination(number++, random,
                       [&]<class Key, class Value>(Key, Value, Pattern pattern, Form form, SortOptions options) {
                         check_sort<Key, Value>(stream, make_keys<Key>(pattern, size, random), form, options, nullptr,
                                                {}, repeat % 3 == 2);
                       });
    }
  }
}

boost::test_tools::assertion_result on_a_gpu(boost::unit_test::test_unit_id /*test*/) {
  return device().platform == Platform::cuda || device().platform == Platform::hip;
}

/// The vendor sorts this many keys on an H100, whatever their width.
constexpr std::size_t many_keys = 8'600'001;

}  // namespace

BOOST_AUTO_TEST_CASE(short_arrays) { check_sizes({0, 1, 2, 31, 33, 257, 1024, 2047, 2049}, 14); }

BOOST_AUTO_TEST_CASE(arrays_of_several_tiles) { check_sizes({4096, 4097, 6145, 9001, 16'385}, emulated() ? 6 : 24); }

BOOST_AUTO_TEST_CASE(arrays_of_many_tiles) { check_sizes({65'536, 65'537, 100'003}, emulated() ? 2 : 12); }

BOOST_AUTO_TEST_CASE(long_arrays, *boost::unit_test::precondition(on_a_gpu)) {
  check_sizes({300'001, 1 << 20}, 7);
  check_sizes({1'500'000, 3'200'001}, 7);
}

BOOST_AUTO_TEST_CASE(the_longest_arrays_of_two_passes, *boost::unit_test::precondition(on_a_gpu)) {
  check_sizes({8'388'608}, 4);
}

BOOST_AUTO_TEST_CASE(arrays_for_the_vendor, *boost::unit_test::precondition(on_a_gpu)) { check_sizes({many_keys}, 7); }

BOOST_AUTO_TEST_CASE(zeros_and_nans_have_one_order_at_every_size) {
  Stream stream{device()};
  std::mt19937_64 random{1};
  for (const std::size_t size :
       on_a_gpu({}) ? Sizes{50, 5000, 2'200'000, many_keys} : Sizes{50, 5000, 20'000, 65'536}) {
    check_sort<float, std::uint32_t>(stream, make_keys<float>(Pattern::extremes, size, random), Form::keys,
                                     {.stable = true});
    check_sort<double, std::uint32_t>(stream, make_keys<double>(Pattern::extremes, size, random), Form::pairs,
                                      {.direction = Direction::descending, .stable = true});
  }
}

BOOST_AUTO_TEST_CASE(finite_floats_over_any_range) {
  Stream stream{device()};
  std::mt19937_64 random{7};
  for (const float scale : {1.0F, 1e-44F, 2e35F}) {
    for (const Direction direction : {Direction::ascending, Direction::descending}) {
      std::vector<float> keys = make_keys<float>(Pattern::small_numbers, 20'000, random);
      for (float& key : keys) key *= scale;
      check_sort<float, std::uint32_t>(stream, keys, Form::argsort_with_keys, {.direction = direction});
      check_sort<double, std::uint32_t>(stream, {keys.begin(), keys.begin() + 3000}, Form::keys_in_place,
                                        {.direction = direction, .stable = true});
    }
  }
}

BOOST_AUTO_TEST_CASE(only_the_bits_in_range_count) {
  Stream stream{device()};
  std::mt19937_64 random{2};
  for (const std::size_t size : {700, 6000, on_a_gpu({}) ? 2'200'000 : 3}) {
    const auto wide = make_keys<std::uint64_t>(Pattern::random, size, random);
    check_sort<std::uint64_t, std::uint32_t>(stream, wide, Form::pairs,
                                             {.stable = true, .begin_bit = 55, .end_bit = 64});
    check_sort<std::int32_t, std::uint32_t>(stream, make_keys<std::int32_t>(Pattern::random, size, random),
                                            Form::keys_in_place,
                                            {.direction = Direction::descending, .stable = true, .begin_bit = 27});
    check_sort<std::uint32_t, std::uint32_t>(stream, make_keys<std::uint32_t>(Pattern::random, size, random),
                                             Form::argsort, {.end_bit = 11});
  }
}

BOOST_AUTO_TEST_CASE(keys_that_fool_the_sample_are_still_sorted) {
  // The least keys go where the sample sort takes its samples, so that its last bucket gets nearly all keys.
  std::mt19937_64 random{3};
  Stream stream{device()};
  // The emulator finds the cuts of the second size in a launch of their own.
  for (const auto& [count, samples] : {std::pair{16'384U, 1024U}, std::pair{65'536U, emulated() ? 2048U : 1024U}}) {
    std::vector<std::uint32_t> keys = make_keys<std::uint32_t>(Pattern::random, count, random);
    for (unsigned i = 0; i < samples; ++i)
      keys[i * (count / samples) + ((i * i * 0x9E3779B1U >> 16) * (count / samples) >> 16)] = i;
    check_sort<std::uint32_t, std::uint32_t>(stream, keys, Form::keys, {});
    for (std::uint32_t& key : keys) key = key < samples ? 0 : key % 7 + 1;
    check_sort<std::uint32_t, std::uint32_t>(stream, keys, Form::argsort, {});
  }
}

BOOST_AUTO_TEST_CASE(a_graph_keeps_its_scratch_space_when_a_larger_sort_follows) {
  Stream stream{device()};
  std::mt19937_64 random{4};
  std::vector<int> expected = make_keys<int>(Pattern::random, 5000, random);
  Buffer<int> keys = upload(stream, expected);
  const Graph graph = stream.capture([&] { lanewise::sort(stream, keys); });
  check_sort<int, std::uint32_t>(stream, make_keys<int>(Pattern::random, 12'000, random), Form::pairs, {});
  graph.replay();
  std::sort(expected.begin(), expected.end());
  BOOST_TEST(download(stream, keys) == expected);
}

BOOST_AUTO_TEST_CASE(a_gate_holds_back_a_sort_of_any_size) {
  Stream stream{device()};
  std::mt19937_64 random{5};
  const Buffer<int> gates = upload(stream, std::vector{0, 1});
  for (const std::size_t size : on_a_gpu({}) ? Sizes{2'500'000, 13'000'000} : Sizes{5000, 65'536}) {
    const std::vector<int> input = make_keys<int>(Pattern::random, size, random);
    Buffer<int> keys = upload(stream, input);
    stream.when(gates.data(), [&] { lanewise::sort(stream, keys); });
    BOOST_TEST(download(stream, keys) == input);
    stream.when(gates.data() + 1, [&] { lanewise::sort(stream, keys); });
    BOOST_TEST(is_sorted_from(input, download(stream, keys), std::vector<int>{}, 0, input.size(), std::less{}, true));
  }
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused_in_words) {
  Stream stream{device()};
  Buffer<int> keys{stream, 10};
  Buffer<float> floats{stream, 9};
  check_throws<InvalidInput>([&] { sort_pairs(stream, keys, floats); }, "10 keys, but another range has 9");
  check_throws<InvalidInput>([&] { lanewise::sort(stream, keys.view().first(9), keys.view().last(9)); }, "overlaps");
  check_throws<InvalidInput>([&] { argsort(stream, keys, keys); }, "overlaps");
  check_throws<InvalidInput>([&] { lanewise::sort(stream, keys, {.end_bit = 33}); }, "32-bit key");
  check_throws<InvalidInput>([&] { lanewise::sort(stream, floats, {.begin_bit = 1}); }, "integer keys");
}

BOOST_AUTO_TEST_CASE(more_than_2_to_the_32_keys, *boost::unit_test::precondition(huge_tests_wanted)) {
  constexpr std::size_t period = 1 << 24;
  constexpr std::size_t repeats = 257;
  Stream stream{device()};
  std::mt19937_64 random{6};
  std::vector<std::uint32_t> pattern = make_keys<std::uint32_t>(Pattern::random, period, random);
  const Buffer<std::uint32_t> one_period = upload(stream, pattern);
  Buffer<std::uint32_t> keys{stream, period * repeats};
  for (std::size_t i = 0; i < repeats; ++i) lanewise::copy(stream, one_period, keys.view().subspan(i * period, period));
  const auto last_period = keys.view().last(period);
  const auto sorts_rows = [&](std::int64_t length) {
    const std::vector<std::uint32_t> before = download(stream, last_period);
    segmented_sort(stream, keys, Segments::full_rows(std::ssize(keys) / length, length));
    const std::vector<std::uint32_t> after = download(stream, last_period);
    return is_sorted_from(before, after, std::vector<int>{}, period - length, period, std::less{}, true);
  };
  BOOST_TEST(sorts_rows(64));
  BOOST_TEST(sorts_rows(1 << 15));

  lanewise::sort(stream, keys);
  std::sort(pattern.begin(), pattern.end());
  std::size_t wrong = 0;
  for (const std::size_t first :
       {std::size_t{0}, (std::size_t{1} << 31) - 5000, (std::size_t{1} << 32) - 5000, keys.size() - period}) {
    const std::vector<std::uint32_t> piece = download(stream, keys.view().subspan(first, period));
    for (std::size_t i = 0; i < period; ++i) wrong += piece[i] != pattern[(first + i) / repeats];
  }
  BOOST_TEST(wrong == 0U);
}
