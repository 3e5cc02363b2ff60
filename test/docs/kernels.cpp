// The manual's kernels that need warps. Their headers come first, so that the examples can stand in a namespace.
#include "support/kernels.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include <lanewise/Sorting/block_sort.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

using namespace lanewise;

namespace {

#include "block_sort.inc"
#include "collectives.inc"
#include "exchange.inc"
#include "smallest.inc"
#include "warp_sort.inc"

using Ints = std::vector<int>;

constexpr LaunchShape two_blocks{.blocks = 2, .threads = 128};
constexpr int all_threads = 256;

/// The numbers below `size`, in random order.
Ints shuffled(int size) {
  Ints numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), std::mt19937{1});
  return numbers;
}

Ints group_sums(const Ints& numbers, std::size_t group) {
  Ints sums(numbers.size() / group);
  for (std::size_t index = 0; index < numbers.size(); ++index) sums[index / group] += numbers[index];
  return sums;
}

/// The `size` numbers that `Kernel{input, output}` writes.
template <class Kernel>
Ints output_of(const Ints& numbers, std::size_t size) {
  Stream stream{test::device()};
  const Buffer<int> input = upload(stream, numbers);
  Buffer<int> output{stream, size};
  launch<compiled_platform>(stream, two_blocks, Kernel{input.data(), output.data()});
  return download(stream, output);
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_reduction) {
  const Ints numbers = shuffled(all_threads);
  BOOST_TEST(output_of<SumEights>(numbers, all_threads / 8) == group_sums(numbers, 8));
}

#if defined(LANEWISE_EMULATE)
BOOST_AUTO_TEST_CASE(an_emulated_device) {
#include "emulator.inc"
  BOOST_TEST(download(emulated, sums) == Ints(32, 8));
}
#endif

BOOST_AUTO_TEST_CASE(an_exchange) {
  const Ints numbers = shuffled(3 * all_threads);
  BOOST_TEST(output_of<SumTriples>(numbers, all_threads) == group_sums(numbers, 3));
}

BOOST_AUTO_TEST_CASE(a_warp_sort_of_partial_rows) {
  const Ints numbers = shuffled(4 * all_threads);
  Ints counts = shuffled(32);
  for (int& count : counts) ++count;
  Stream stream{test::device()};
  Buffer<float> distances = upload(stream, std::vector<float>(numbers.begin(), numbers.end()));
  Buffer<int> atoms = upload(stream, numbers);
  const Buffer<int> device_counts = upload(stream, counts);
  launch<compiled_platform>(stream, two_blocks, SortRows{distances.data(), atoms.data(), device_counts.data()});
  const std::vector<float> keys = download(stream, distances);
  const Ints values = download(stream, atoms);
  for (int row = 0; row < 32; ++row) {
    Ints expected(&numbers[32 * row], &numbers[32 * row] + counts[row]);
    std::sort(expected.begin(), expected.end());
    BOOST_TEST(std::equal(expected.begin(), expected.end(), &keys[32 * row]));
    BOOST_TEST(std::equal(expected.begin(), expected.end(), &values[32 * row]));
  }
}

BOOST_AUTO_TEST_CASE(a_block_sort) {
  Ints numbers = shuffled(2048);
  const Ints found = test::transformed<SortTiles>({2, 128, sizeof(SortTiles::Storage)}, numbers);
  for (auto tile = numbers.begin(); tile != numbers.end(); tile += 1024) std::sort(tile, tile + 1024, std::greater{});
  BOOST_TEST(found == numbers);
}

BOOST_AUTO_TEST_CASE(a_selection) {
  Ints numbers = shuffled(4 * all_threads);
  const Ints found = output_of<ThreeSmallest>(numbers, 3 * all_threads / 8);
  Ints expected;
  for (auto tile = numbers.begin(); tile != numbers.end(); tile += 32) {
    std::sort(tile, tile + 32);
    expected.insert(expected.end(), tile, tile + 3);
  }
  BOOST_TEST(found == expected);
}
