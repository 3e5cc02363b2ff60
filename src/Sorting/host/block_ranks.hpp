/// @file
/// Each key's place in the stable order of a block's tile, found by distribution.
///
/// Keys are dealt into as many bins as there are keys, evenly spaced between the least and the greatest. Each key then
/// counts those in its own bin that go before it. A crowded bin is dealt out again over its own range of keys or, if
/// they all tie, of positions. That takes a quarter of a network's instructions on a large tile, at any length.
#pragma once

#include <lanewise/Accelerator/block.hpp>
#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Sorting/order.hpp>
#include <lanewise/Sorting/ranked_sort.hpp>

namespace lanewise::detail {

/// Calls `visit(i, position)` for this thread's items of a striped tile of `count`.
template <int Threads, int Items, class Context, class Visit>
LANEWISE_DEVICE void for_each_position(const Context& context, int count, Visit visit) {
  const int thread = unhoisted(context.thread());
  const int room = count - thread;
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) {
    // Items go in fours without a branch between, so that their waits for shared memory overlap.
    if (i % 4 == 0 && i * Threads >= room) break;
    if (i * Threads < room) visit(i, i * Threads + thread);
  }
}

/// Orders as the pair (digest, position) does.
template <class Bits>
struct alignas(2 * sizeof(Bits)) PlacedDigest {
  Bits position;
  Bits digest;

  LANEWISE_HOST_DEVICE bool operator<(const PlacedDigest& other) const {
    if constexpr (sizeof(Bits) == 4) return reinterpret<std::uint64_t>(*this) < reinterpret<std::uint64_t>(other);
    return (digest < other.digest) |
           ((digest == other.digest) & (static_cast<unsigned>(position) < static_cast<unsigned>(other.position)));
  }
};

/// Item i of thread t is at position `i * Threads + t`.
template <class Bits, int Threads, int Items>
class BlockRanks {
  /// A bin with more keys is dealt out again, which costs about as much as counting among this many.
  static constexpr unsigned most_in_bin = 32;
  /// Bins whose counts one thread sums.
  static constexpr int scan_bins = 16;
  static_assert(Items <= scan_bins);

  using Entry = PlacedDigest<Bits>;

  using Atomic = std::conditional_t<sizeof(Bits) == 4, unsigned, unsigned long long>;
  struct Range {
    Atomic least;
    Atomic greatest;
  };

  /// A block's range, and the greatest among its warps' least keys.
  struct Survey : Range {
    Atomic greatest_least;
  };

  /// Two 16-bit counts to a word.
  struct alignas(16) [[gnu::may_alias]] CountGroup {
    std::uint32_t word[scan_bins / 2];
  };
  using Count [[gnu::may_alias]] = std::uint16_t;

  struct Header {
    Range partials[Threads / constants::IntelNarrowWarp::size];
    CountGroup zeros;  ///< just before the counts: it is where the first bin starts
  };

 public:
  /// The shared memory for tiles of up to `capacity` keys, a multiple of 16.
  LANEWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int capacity) {
    return sizeof(Header) + capacity * (sizeof(Count) + sizeof(Entry));
  }

  /// Every thread of the block must make the call. It ends without a barrier.
  /// @returns whether it may have changed `digests` that tie.
  template <class Context>
  LANEWISE_DEVICE static bool find(const Context& context, const KeyCodec<Bits>& codec, Bits (&digests)[Items],
                                   int count, unsigned (&ranks)[Items]) {
    const int thread = context.thread();
    Range* const partials = shared<Header>(context)->partials;
    auto* const groups = shared<CountGroup>(context, sizeof(Header));
    auto* const entries = reinterpret_cast<Entry*>(groups + divide_up<unsigned>(count, scan_bins));
    const auto for_each_item = [&](auto visit) { for_each_position<Threads, Items>(context, count, visit); };
    const bool scans = thread * scan_bins < count;
    const auto clear_counts = [&] {
      if (scans) groups[thread] = {};
      if (thread == 0) shared<Header>(context)->zeros = {};
    };

    clear_counts();
    Range own_range{~Atomic{0}, 0};
    for_each_item([&](int i, int /*position*/) {
      own_range = {smaller<Atomic>(own_range.least, digests[i]), larger<Atomic>(own_range.greatest, digests[i])};
    });
    const Survey whole = survey(context, partials, own_range, count);
    if (sizeof(Bits) == 4 && whole.least == whole.greatest) {  // wider keys would spill for this
      for_each_item([&](int i, int position) { ranks[i] = position; });
      return false;
    }
    // `ranks` holds each key's bin, then its bin and its slot there, then the bin's start and end.
    using Float = std::conditional_t<sizeof(Bits) == 4, float, double>;
    const auto number = [&](Bits digest) { return reinterpret<Float>(codec.decode(digest)); };
    const Float least = number(whole.least);
    const Float scale =
        codec.negative_flip != 0 ? quotient(static_cast<Float>(count), number(whole.greatest) - least) : 0;
    if (scale != 0 && std::isfinite(scale)) {
      // Floats spread more evenly by value than by their bits. Descending, both factors are negative.
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) {
        const Float offset = i * Threads < count - thread ? number(digests[i]) - least : 0;
        ranks[i] = smaller<unsigned>(static_cast<unsigned>(offset * scale), count - 1);
      }
    } else {
      // Keys that tie spread out by their positions, which add less than one.
      const float per_position = quotient(0.99F, static_cast<float>(count));
      const auto offset_of = [&](int i, int position) {
        return static_cast<float>(position) * per_position + static_cast<float>(digests[i] - whole.least);
      };
      const auto deal = [&](float span, auto value_of) {
        const float bins_per_unit = quotient(static_cast<float>(count), span);
        for_each_item([&](int i, int position) {
          ranks[i] =
              smaller<unsigned>(static_cast<unsigned>(value_of(offset_of(i, position)) * bins_per_unit), count - 1);
        });
      };
      const float span = static_cast<float>(whole.greatest - whole.least) + 1;
      // If every warp has a key at the very bottom, the keys may follow a power law, which a logarithm spreads evenly.
      const auto logarithm = [](float offset) { return static_cast<float>(logarithm_of(offset)); };
      constexpr int very_bottom = 16;
      whole.greatest_least - whole.least < (whole.greatest - whole.least) >> very_bottom&& count > 2 * Context::lanes
          ? deal(logarithm(span), logarithm)
          : deal(span, [](float offset) { return offset; });
    }

    bool dealt_again = false;
    LANEWISE_NO_UNROLL
    for (;; dealt_again = true) {
      for_each_item([&](int i, int /*position*/) {
        const unsigned shift = ranks[i] % 2 * 16;
        ranks[i] |= atomic_add(reinterpret_cast<unsigned*>(groups) + ranks[i] / 2, 1U << shift) >> shift << 16;
      });
      context.barrier();
      sum_counts(context, groups, reinterpret_cast<unsigned*>(partials), scans);
      bool crowded = false;
      for_each_item([&](int i, int position) {
        const Count* const bin = reinterpret_cast<const Count*>(groups) + (ranks[i] & 0xFFFF);
        const unsigned start = bin[-1];
        const unsigned end = bin[0];
        entries[start + (ranks[i] >> 16)] = {static_cast<Bits>(position), digests[i]};
        crowded |= end - start > most_in_bin;
        ranks[i] = end << 16 | start;
      });
      if (!context.barrier_any(crowded)) break;
      clear_counts();
      deal_again(context, entries, digests, count, ranks);
    }

    for_each_item([&](int i, int position) {
      const Entry own{static_cast<Bits>(position), digests[i]};
      const unsigned start = ranks[i] & 0xFFFF;
      const unsigned size = (ranks[i] >> 16) - start;
      const Entry* const bin = entries + start;
      // Nearly all bins hold four keys at most.
      constexpr unsigned usual = 4;
      int rank = static_cast<int>(start);
      LANEWISE_UNROLL
      for (unsigned other = 0; other < usual; ++other) increment_if(size > larger(other, 1U) && bin[other] < own, rank);
      LANEWISE_NO_UNROLL
      for (unsigned other = usual; other < size; ++other) increment_if(bin[other] < own, rank);
      ranks[i] = rank;
    });
    return dealt_again;
  }

 private:
  /// Near enough for spacing bins, without the subroutine that a GPU calls for a true division.
  template <class Float>
  LANEWISE_DEVICE static Float quotient(Float numerator, Float denominator) {
    const float root = inverse_sqrt(static_cast<float>(std::abs(denominator)));
    return std::copysign(numerator * root * root, denominator);
  }

  /// Rises with the digest, and parts the least from the greatest.
  LANEWISE_DEVICE static unsigned bin_within(const Range& range, Bits digest, unsigned bins) {
    const float scale = quotient(static_cast<float>(bins), static_cast<float>(range.greatest - range.least) + 1);
    return smaller(static_cast<unsigned>(static_cast<float>(digest - range.least) * scale), bins - 1);
  }

  template <class Context>
  LANEWISE_DEVICE static Range warp_range(const Context& context, Range own) {
    return {reduce(context, own.least, Minimum{}), reduce(context, own.greatest, Maximum{})};
  }

  template <class Context>
  LANEWISE_DEVICE static Survey survey(const Context& context, Range* partials, Range own, int count) {
    own = warp_range(context, own);
    if (lane(context) == 0) partials[warp_index(context)] = own;
    context.barrier();
    Atomic greatest_least = 0;
    for (int warp = lane(context); warp * Context::lanes < smaller(Threads, count); warp += Context::lanes) {
      own = {smaller(own.least, partials[warp].least), larger(own.greatest, partials[warp].greatest)};
      if ((warp + 1) * Context::lanes <= count) greatest_least = larger(greatest_least, partials[warp].least);
    }
    return {warp_range(context, own), reduce(context, greatest_least, Maximum{})};
  }

  /// Turns each bin's count into where it ends.
  template <class Context>
  LANEWISE_DEVICE static void sum_counts(const Context& context, CountGroup* groups, unsigned* partials, bool scans) {
    constexpr std::uint32_t both_halves = 0x10001;
    CountGroup group = scans ? groups[context.thread()] : CountGroup{};
    unsigned total = 0;
    LANEWISE_UNROLL
    for (std::uint32_t& word : group.word) {
      word = (word + total) * both_halves;
      total = word >> 16;
    }
    const unsigned through = inclusive_scan(context, total);
    if (lane(context) == Context::lanes - 1) partials[warp_index(context)] = through;
    context.barrier();
    unsigned earlier = 0;
    for (int warp = lane(context); warp < warp_index(context); warp += Context::lanes) earlier += partials[warp];
    earlier = reduce(context, earlier) + through - total;
    LANEWISE_UNROLL
    for (std::uint32_t& word : group.word) word += earlier * both_halves;
    if (scans) groups[context.thread()] = group;
    context.barrier();
  }

  /// Gives each key a new bin among the places of its old one. Only crowded bins are spread out.
  template <class Context>
  LANEWISE_DEVICE static void deal_again(const Context& context, Entry* entries, Bits (&digests)[Items], int count,
                                         unsigned (&bins)[Items]) {
    constexpr Range empty{~Atomic{0}, 0};
    // No two crowded bins start within `most_in_bin` places.
    const auto size_of = [](unsigned bin) { return (bin >> 16) - (bin & 0xFFFF); };
    auto* const ranges = reinterpret_cast<Range*>(entries);
    const auto range_of = [&](unsigned bin) -> Range& { return ranges[(bin & 0xFFFF) / most_in_bin]; };
    // A bin's first key speaks for all that tie with it.
    unsigned speaking = 0;
    for_each_position<Threads, Items>(context, count, [&](int i, int position) {
      const Entry first = entries[bins[i] & 0xFFFF];
      const bool speaks = (first.digest != digests[i]) | (first.position == static_cast<Bits>(position));
      speaking |= speaks && size_of(bins[i]) > most_in_bin ? 1U << i : 0;
    });
    context.barrier();
    if (context.thread() * static_cast<int>(most_in_bin) < count) ranges[context.thread()] = empty;
    context.barrier();
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) {
      const bool crowded = (speaking >> i & 1) != 0;
      const auto crowd = ballot(context, crowded);
      if (crowd == 0) continue;
      // Atomics on one word queue up, so the lanes that share the first one's bin speak through it.
      const bool follows = shuffle(context, bins[i], lowest_bit(crowd)) == bins[i] && crowded;
      const Range alone{digests[i], digests[i]};
      const Range together = warp_range(context, follows ? alone : empty);
      if (follows ? lane(context) != lowest_bit(crowd) : !crowded) continue;
      atomic_min(&range_of(bins[i]).least, follows ? together.least : alone.least);
      atomic_max(&range_of(bins[i]).greatest, follows ? together.greatest : alone.greatest);
    }
    context.barrier();
    for_each_position<Threads, Items>(context, count, [&](int i, int position) {
      unsigned spread = 0;
      if (size_of(bins[i]) > most_in_bin) {
        const Range range = range_of(bins[i]);
        if (range.least == range.greatest) {
          digests[i] = position;
          spread = bin_within({0, static_cast<Atomic>(count - 1)}, position, size_of(bins[i]));
        } else if ((bins[i] & 0xFFFF) == 0 && 4 * size_of(bins[i]) > static_cast<unsigned>(count)) {
          // So many keys at the very bottom suggest a power law, which a logarithm spreads evenly.
          spread = bin_within({0, logarithm_of(range.greatest - range.least)}, logarithm_of(digests[i] - range.least),
                              size_of(bins[i]));
        } else {
          spread = bin_within(range, digests[i], size_of(bins[i]));
        }
      }
      bins[i] = (bins[i] & 0xFFFF) + spread;
    });
  }
};

}  // namespace lanewise::detail
