/// @file
/// A stable sort of wide keys, or of keys with a payload, at the price of a network on bare 32-bit words.
///
/// The network sorts proxies: the leading bits of a key's distance from the least key, above the key's position.
/// Keys then follow their proxies through shared memory. Where the leading bits tied, a few rounds of adjacent swaps
/// put the keys right; if those are not enough, the network runs once for each digit, from the lowest.
#pragma once

#include <lanewise/Sorting/exchange.hpp>
#include <lanewise/Sorting/network_sort.hpp>

namespace lanewise::detail {

/// Rises with the logarithm of `value + 1`, from 0, with 23 bits after the point.
template <class Code>
LANEWISE_DEVICE std::uint32_t logarithm_of(Code value) {
  return reinterpret<std::uint32_t>(static_cast<float>(value) + 1) - reinterpret<std::uint32_t>(1.0F);
}

/// Codes order as they are.
struct Undigested {
  template <class Code>
  LANEWISE_DEVICE Code operator()(Code code) const {
    return code;
  }
};

/// Upper bounds are one past the digest, which wraps padding to zero and so leaves it out.
template <class Code>
struct CodeRange {
  Code least;
  Code bound;
  Code bound_of_least;  ///< over each thread's least digest
};

template <class Code>
struct RankedCode {
  Code code;
  std::uint32_t rank;
};

/// Finishes a nearly sorted tile by stable swaps of neighbours, and tells whether that succeeded.
template <class Team, class Code, int Items, class Digest>
LANEWISE_DEVICE bool repair_ties(const Team& team, Code (&codes)[Items], std::uint32_t (&ranks)[Items], Digest digest) {
  constexpr int last = Items - 1;
  // A round carries a key two places. Larger tiles tie more often, and have more to lose by giving up.
  const int most_rounds = team.span() * Items <= 256 ? 2 : (team.span() * Items <= 1024 ? 4 : 8);
  LANEWISE_NO_UNROLL
  for (int round = 0;; ++round) {
    const auto next_door =
        team.adjacent(RankedCode<Code>{codes[0], ranks[0]}, RankedCode<Code>{codes[last], ranks[last]});
    const bool swap_first = team.rank() > 0 && digest(codes[0]) < digest(next_door.before.code);
    const bool swap_last = team.rank() + 1 < team.size() && digest(next_door.after.code) < digest(codes[last]);
    bool disorder = swap_last;
    LANEWISE_UNROLL
    for (int i = 0; i < last; ++i) disorder |= digest(codes[i + 1]) < digest(codes[i]);
    if (!team.any(disorder)) return true;
    if (round == most_rounds) return false;

    assign_if(swap_first, codes[0], next_door.before.code);
    assign_if(swap_first, ranks[0], next_door.before.rank);
    assign_if(swap_last, codes[last], next_door.after.code);
    assign_if(swap_last, ranks[last], next_door.after.rank);
    LANEWISE_UNROLL
    for (int start = 1; start >= 0; --start) {
      LANEWISE_UNROLL
      for (int i = start; i < last; i += 2) {
        RankedCode<Code> low{codes[i], ranks[i]};
        RankedCode<Code> high{codes[i + 1], ranks[i + 1]};
        order_pair(low, high, [&](const auto& a, const auto& b) { return digest(a.code) < digest(b.code); }, 0);
        codes[i] = low.code;
        ranks[i] = low.rank;
        codes[i + 1] = high.code;
        ranks[i + 1] = high.rank;
      }
    }
  }
}

/// Sorts a blocked tile stably by `digest(code)`, and sets `ranks` to the position that each code came from. A tile
/// that is part full is padded with codes whose digest has all bits set. With `bare`, which takes 32-bit codes that are
/// their own digests, the ranks are not wanted.
template <class Team, class Code, int Items, class Digest = Undigested>
LANEWISE_DEVICE void ranked_sort(const Team& team, Code (&codes)[Items], std::uint32_t (&ranks)[Items],
                                 Digest digest = {}, bool bare = false) {
  static_assert(Items >= 2, "the repair swaps a thread's first and last items independently");
  CodeRange<Code> range{~Code{0}, 0, 0};
  LANEWISE_UNROLL
  for (int i = 0; i < Items; ++i) {
    range.least = smaller(range.least, digest(codes[i]));
    range.bound = larger<Code>(range.bound, digest(codes[i]) + 1);
  }
  range.bound_of_least = range.least + 1;
  const Code own_bound = range.bound;
  range = team.reduce(range, [](const CodeRange<Code>& a, const CodeRange<Code>& b) {
    return CodeRange<Code>{smaller(a.least, b.least), larger(a.bound, b.bound),
                           larger(a.bound_of_least, b.bound_of_least)};
  });
  const Code top = range.bound - range.least;
  const auto distance = [&](Code code) { return smaller<Code>(digest(code) - range.least, top); };
  const int range_bits = significant_bits(top);
  const int position_bits = significant_bits(static_cast<unsigned>(team.span() * Items - 1));
  const std::uint32_t position_mask = (1U << position_bits) - 1;
  const int digit_bits = 32 - position_bits;
  int shift = larger(range_bits - digit_bits, 0);
  // If every thread has a key near the bottom of the range, or one has nothing else, the keys crowd there, and a
  // logarithm parts them better.
  const auto near_bottom = [&](Code bound) { return bound != 0 && bound - range.least < top / 256; };
  const bool skewed = team.any(shift > 0 && (near_bottom(range.bound_of_least) || near_bottom(own_bound)));
  // Only the rare passes by digit carry ranks through the network. A hidden index keeps those out of registers.
  std::uint32_t carried[Items];
  const auto carry = [&](int i) -> std::uint32_t& { return carried[Team::unrolls ? i : hidden_zero() + i]; };
  LANEWISE_NO_UNROLL
  for (bool leading = true;; leading = false) {
    const int first = Items > 16 ? unhoisted(team.rank() * Items) : team.rank() * Items;
    if (bare) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) ranks[i] = static_cast<std::uint32_t>(codes[i]);
    } else if (leading && skewed) {
      constexpr int unused_exponent_bits = sizeof(Code) == 4 ? 3 : 2;
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) {
        ranks[i] = (logarithm_of(distance(codes[i])) << unused_exponent_bits & ~position_mask) + (first + i);
      }
    } else {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i)
        ranks[i] = static_cast<std::uint32_t>(distance(codes[i]) >> shift) * (position_mask + 1) + (first + i);
    }
    network_sort(team, ranks, CodeLess{});
    if (bare) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) codes[i] = ranks[i];
      return;
    }
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) ranks[i] &= position_mask;
    exchange(team, codes, Blocked{}, ranks);

    if (leading) {
      if (!team.any(shift > 0) || repair_ties(team, codes, ranks, digest)) return;
      shift = 0;
    } else {
      std::uint32_t earlier[Items];
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) earlier[i] = carry(i);
      exchange(team, earlier, Blocked{}, ranks);
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) ranks[i] = earlier[i];
      shift += digit_bits;
      if (!team.any(shift < range_bits)) return;
    }
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) carry(i) = ranks[i];
  }
}

}  // namespace lanewise::detail
