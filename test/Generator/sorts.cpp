// Generated kernels, run on a device and checked bit for bit against std::sort.
#include <set>

#include "Sorting/keys.hpp"
#include "device.hpp"

using namespace lanewise;
using namespace lanewise::generator;
using namespace lanewise::test;

namespace {

template <class Key, class Value = std::uint32_t>
class Checker {
 public:
  Checker(OnRig& device, const Options& options) : rig_{*device.rig}, shape_{device.build(options)} {
    BOOST_TEST_REQUIRE(bytes_of(shape_.key) == sizeof(Key));
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Counts around every boundary of a lane, a slab and a tile, and some numbers of tiles.
  void check_boundaries() {
    std::set<int> counts;
    const int tile = shape_.tile();
    for (const int edge : {1, tile, 2 * tile, 3 * tile, 4 * tile, 5 * tile + tile / 2}) {
      counts.insert({edge - 1, edge, edge + 1});
    }
    for (int edge = shape_.keys_per_lane; edge < tile; edge *= 2) counts.insert({edge - 1, edge, edge + 1});
    for (const int count : counts) {
      check({count}, Pattern::random);
      check({count}, Pattern::extremes);
    }
    for (const Pattern pattern : all_patterns) check({1 + static_cast<int>(random_() % (3 * tile))}, pattern);
    check({(shape_.most_ways() + 3) * tile - 5}, Pattern::random);  // a merge that takes two launches
  }

  /// Rows that share a block, that fill one, and that take several; whole, and with counts.
  void check_rows() {
    const int lane = shape_.keys_per_lane;
    const int tile = shape_.tile();
    for (const int stride : {2, lane, 4 * lane, 4 * lane + 1, tile / 2, tile / 2 + 1, tile, 3 * tile - 1}) {
      const Extent extent{stride, 2 * tile / stride + 5};
      check(extent, Pattern::random);
      std::vector<int> counts{0, stride, 1, -3, stride + 7};
      while (std::ssize(counts) < extent.rows) counts.push_back(static_cast<int>(random_() % (stride + 1)));
      std::ranges::shuffle(counts, random_);
      check(extent, Pattern::extremes, counts);
      check(extent, Pattern::random, counts);
    }
  }

  /// Elements past a row's count and past the extent must stay as they are.
  void check(Extent extent, Pattern pattern, const std::vector<int>& counts = {}) {
    const std::size_t size = extent.rows * extent.stride + 3;
    const bool pairs = shape_.value != ValueType::none;
    const std::vector<Key> keys = make_keys<Key>(pattern, size, random_);
    const std::vector<Value> values =
        make_keys<Value>(pattern == Pattern::extremes ? pattern : Pattern::random, pairs ? size : 0, random_);
    rig_.put(Rig::keys, keys);
    rig_.put(Rig::values, values);
    rig_.put(Rig::counts, counts);
    rig_.sort(extent);

    std::vector<Item> expected = zip(keys, values);
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const auto first = expected.begin() + row * extent.stride;
      const auto count = counts.empty() ? extent.stride : std::clamp<std::int64_t>(counts[row], 0, extent.stride);
      std::sort(first, first + count, [&](const Item& a, const Item& b) { return before(a, b); });
    }
    const std::vector<Item> found = zip(rig_.get<Key>(Rig::keys, size), rig_.get<Value>(Rig::values, values.size()));
    BOOST_TEST((found == expected), extent.rows << " rows of " << extent.stride << (counts.empty() ? "" : ", counted")
                                                << ", pattern " << static_cast<int>(pattern) << ", tile "
                                                << shape_.tile());
  }

 private:
  using Item = std::pair<std::uint64_t, Value>;

  static std::vector<Item> zip(const std::vector<Key>& keys, const std::vector<Value>& values) {
    std::vector<Item> items(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) items[i] = {bits_of(keys[i]), values.empty() ? 0 : values[i]};
    return items;
  }

  /// The library's order; then the negative zero before the positive one; then rising values.
  [[nodiscard]] bool before(const Item& a, const Item& b) const {
    if (a.first == b.first) return a.second < b.second;
    const auto first = with_bits<Key>(shape_.descending ? b.first : a.first);
    const auto second = with_bits<Key>(shape_.descending ? a.first : b.first);
    return first == second ? bits_of(first) > bits_of(second) : goes_before(first, second);
  }

  Rig& rig_;
  Shape shape_;
  std::mt19937_64 random_{20};
};

template <class Key, class Value = std::uint32_t>
void check_shape(OnRig& device, const Options& options) {
  Checker<Key, Value> checker{device, options};
  checker.check_boundaries();
  checker.check_rows();
}

boost::test_tools::assertion_result on_gpu_runtime(boost::unit_test::test_unit_id /*test*/) {
  return generator_device().processor == Processor::gpu;
}

}  // namespace

// These run at every width.
BOOST_FIXTURE_TEST_SUITE(widths, OnRig)

BOOST_AUTO_TEST_CASE(descending_float_pairs_in_three_warps) {
  check_shape<float>(
      *this, {.key = KeyType::f32, .value = ValueType::u32, .descending = true, .keys_per_lane = 4, .warps = 3});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(shapes, OnRig)

BOOST_AUTO_TEST_CASE(the_default_shape_from_no_keys_to_millions) {
  Checker<std::uint32_t> checker{*this, {}};
  checker.check_boundaries();
  checker.check_rows();
  checker.check({2'100'003}, Pattern::random);
}

BOOST_AUTO_TEST_CASE(descending_signed_keys_in_a_shape_without_powers_of_two) {
  check_shape<std::int32_t>(
      *this, {.key = KeyType::i32, .descending = true, .preset = Preset::nvidia, .keys_per_lane = 7, .warps = 10});
  if (generator_device().target == Target::glsl)  // whose shared memory is permuted on NVIDIA
    check_shape<std::uint32_t>(*this,
                               {.preset = Preset::nvidia, .keys_per_lane = generator_device().lanes, .warps = 3});
}

BOOST_AUTO_TEST_CASE(doubles_with_narrow_values_through_local_memory) {
  check_shape<double>(
      *this,
      {.key = KeyType::f64, .value = ValueType::u32, .keys_per_lane = 6, .warps = 2, .exchange = Exchange::local});
}

BOOST_AUTO_TEST_CASE(wide_signed_pairs_in_one_warp) {
  check_shape<std::int64_t, std::uint64_t>(
      *this, {.key = KeyType::i64, .value = ValueType::u64, .preset = Preset::nvidia, .keys_per_lane = 2, .warps = 1});
}

BOOST_AUTO_TEST_CASE(one_key_a_lane_and_more_blocks_than_one_dispatch_holds) {
  Checker<std::uint64_t> checker{*this, {.key = KeyType::u64, .descending = true, .keys_per_lane = 1, .warps = 1}};
  checker.check_boundaries();
  checker.check({checker.shape().tile(), 66'000}, Pattern::random);
}

BOOST_AUTO_TEST_CASE(the_default_shapes_of_other_items, *boost::unit_test::precondition(on_gpu_runtime)) {
  check_shape<std::uint64_t>(*this, {.key = KeyType::u64});
  check_shape<std::uint32_t, std::uint64_t>(*this, {.value = ValueType::u64});
  Checker<float> neighbors{*this, {.key = KeyType::f32, .value = ValueType::u32}};
  neighbors.check_rows();
  neighbors.check({5'000'011}, Pattern::small_numbers);
}

BOOST_AUTO_TEST_SUITE_END()
