// Warp and block collectives, and launch shapes.
#include <numeric>
#include <random>

#include <lanewise/Accelerator/block.hpp>

#include "support/kernels.hpp"

using namespace lanewise;

namespace {

/// Seven bytes: neither a whole number of words nor aligned.
struct Odd {
  unsigned char bytes[7];
};

/// Maps x to scale * x + offset. Composing these does not commute, so a scan in the wrong order shows.
struct Affine {
  unsigned scale, offset;
};

struct Compose {
  LANEWISE_HOST_DEVICE Affine operator()(Affine first, Affine then) const {
    return {first.scale * then.scale, first.offset * then.scale + then.offset};
  }
};

struct Results {
  unsigned input;
  Odd rotated;
  double mirrored;
  std::uint64_t votes;
  unsigned sum, least, before;
  Affine composed;
};

template <int Width, bool Together>
struct Collect {
  Results* all;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context plain) const {
    constexpr int width = test::usable<Width, Context>;
    const std::conditional_t<Together, InStep<Context>, Context> context{plain};
    // Logical warps are independent unless they promise otherwise, so every third one stays away.
    if (!Together && warp_index<width>(context) % 3 == 2) return;
    Results& own = all[global_thread(context)];
    const unsigned value = own.input;
    Odd odd{};
    for (int i = 0; i < 7; ++i) odd.bytes[i] = static_cast<unsigned char>(value >> i);
    own.rotated = shuffle<width>(context, odd, lane<width>(context) + 3);
    own.mirrored = shuffle_xor<width>(context, value + 0.5, width - 1);
    own.votes = ballot<width>(context, value % 2 == 1);
    own.sum = reduce<width>(context, value);
    own.least = reduce<width>(context, value, Minimum{});
    own.before = exclusive_scan<width>(context, value, 7U);
    own.composed = inclusive_scan<width>(context, Affine{value | 1, value}, Compose{});
  }
};

template <int Width, bool Together>
void check_collectives() {
  const int width = test::usable_width(Width);
  const LaunchShape shape{2, 256};
  std::mt19937 random{Width};
  std::vector<Results> input(512);
  for (Results& results : input) results.input = random();
  const auto found = test::transformed<Collect<Width, Together>>(shape, input);
  for (int first = 0; first < 512; first += width) {
    if (!Together && first % shape.threads / width % 3 == 2) continue;
    const auto value = [&](int index) { return input[first + index].input; };
    Results whole{.least = ~0U};
    for (int i = 0; i < width; ++i) {
      whole.votes |= std::uint64_t{value(i) % 2} << i;
      whole.sum += value(i);
      whole.least = std::min(whole.least, value(i));
    }
    unsigned before = 7;
    Affine composed{1, 0};
    for (int i = 0; i < width; before += value(i++)) {
      const Results& own = found[first + i];
      composed = Compose{}(composed, {value(i) | 1, value(i)});
      bool right = own.mirrored == value(width - 1 - i) + 0.5 && own.votes == whole.votes && own.sum == whole.sum &&
                   own.least == whole.least && own.before == before && own.composed.scale == composed.scale &&
                   own.composed.offset == composed.offset;
      for (int byte = 0; byte < 7; ++byte) right &= own.rotated.bytes[byte] == (value((i + 3) % width) >> byte & 255);
      BOOST_REQUIRE_MESSAGE(right, "width " << width << ", thread " << first + i);
    }
  }
}

struct BlockTotals {
  static constexpr int max_threads = 1024;
  std::int64_t* values;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    std::int64_t* const own = values + 3 * global_thread(context);
    const PrefixSum<std::int64_t> sum = block_prefix_sum(context, shared<std::int64_t>(context), own[0]);
    own[2] = block_reduce(context, shared<std::int64_t>(context), own[0], Maximum{});
    own[0] = sum.before;
    own[1] = context.barrier_any(context.thread() == 77) && !context.barrier_any(false) ? sum.total : -1;
  }
};

struct Idle {
  template <class Context>
  LANEWISE_DEVICE void operator()(Context /*context*/) const {}
};

}  // namespace

BOOST_AUTO_TEST_CASE(collectives_of_logical_and_whole_warps) {
  check_collectives<1, false>();
  check_collectives<4, false>();
  check_collectives<16, false>();
  check_collectives<64, false>();
  check_collectives<8, true>();
}

BOOST_AUTO_TEST_CASE(block_collectives_at_every_tier) {
  for (const constants::BlockSize tier : constants::block_tiers) {
    const int threads = static_cast<int>(tier);
    std::vector<std::int64_t> input(3 * threads);
    std::vector<std::int64_t> expected;
    for (std::int64_t thread = 0; thread < threads; ++thread) {
      input[3 * thread] = thread << 32;
      expected.insert(expected.end(), {thread * (thread - 1) << 31, std::int64_t{threads} * (threads - 1) << 31,
                                       std::int64_t{threads - 1} << 32});
    }
    BOOST_TEST(test::transformed<BlockTotals>({1, threads, max_block_warps * sizeof(std::int64_t)}, input) == expected);
  }
}

BOOST_AUTO_TEST_CASE(shapes_come_from_the_tiers_within_the_limits) {
  const Device& device = test::device();
  const LaunchShape few = shape_for<compiled_platform, BlockTotals>(device, 300);
  BOOST_TEST((few.threads == 128 && few.blocks == 3));
  BOOST_TEST((shape_for<compiled_platform, Idle>(device, 1 << 28).threads) == 256);
  const LaunchShape hungry = shape_for<compiled_platform, BlockTotals>(device, 1 << 28, device.shared_bytes / 200);
  BOOST_TEST((hungry.threads == 128 && hungry.blocks == 1 << 21 && hungry.shared_bytes <= device.shared_bytes));
}

BOOST_AUTO_TEST_CASE(impossible_launches_are_refused_in_words) {
  Stream stream{test::device()};
  const auto refused = [&](LaunchShape shape, std::string_view words) {
    test::check_throws<InvalidInput>([&] { launch<compiled_platform>(stream, shape, Idle{}); }, words);
  };
  refused({1, 100}, "not whole warps");
  refused({1, 512}, "max_threads");
  refused({1, 128, std::size_t{1} << 30}, "shared memory");
  refused({std::int64_t{1} << 31, 128}, "blocks");
  stream = Stream{find_device(Platform::cpu)};
  refused({}, "the stream is on cpu");
}
