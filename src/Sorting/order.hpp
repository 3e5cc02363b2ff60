/// @file
/// The order of numeric keys.
///
/// Integers go by value. Floating keys go: NaNs with the sign bit set, -infinity, negative numbers, zeros, positive
/// numbers, +infinity, other NaNs. The two zeros are equal keys. NaNs of one sign go by their bits, as numbers do.
#pragma once

#include <cstdint>
#include <type_traits>

#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise {

namespace detail {

/// A map from the bits of a key to an unsigned code that rises in the order wanted, and back.
template <class Bits>
struct KeyCodec {
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr Bits sign = Bits{1} << (width - 1);
  static constexpr Bits last_code = ~Bits{0};

  Bits flip;           ///< inverted in every key
  Bits negative_flip;  ///< inverted too if the key's sign bit is set: a float's magnitude

  LANEWISE_HOST_DEVICE static constexpr KeyCodec of(bool is_signed, bool floating, bool descending) {
    return {(is_signed ? sign : 0) ^ (descending ? last_code : 0), floating ? ~sign : 0};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Bits encode(Bits key) const { return fold(key) ^ flip; }
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Bits decode(Bits code) const { return fold(code ^ flip); }

  /// One code for both zeros, which are neighbours. Only a stable sort has to know that they tie.
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Bits merge_zeros(Bits code) const {
    return negative_flip != 0 && code == ~sign ? sign : code;
  }

 private:
  [[nodiscard]] LANEWISE_HOST_DEVICE constexpr Bits fold(Bits key) const {
    return key ^ (negative_flip & static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(key) >> (width - 1)));
  }
};

template <class Key>
inline constexpr bool is_numeric_key = std::is_arithmetic_v<Key> && sizeof(Key) <= 8;

/// The order of a numeric type, and the codes that the sorts compare in place of its keys.
template <bool Reverse>
struct NumericOrder {
  template <class Key>
  using Code = std::conditional_t<(sizeof(Key) > 4), std::uint64_t, std::uint32_t>;

  template <class Key>
  LANEWISE_HOST_DEVICE static constexpr KeyCodec<Code<Key>> codec() {
    return KeyCodec<Code<Key>>::of(std::is_signed_v<Key>, std::is_floating_point_v<Key>, Reverse);
  }

  template <class Key>
  LANEWISE_HOST_DEVICE static Code<Key> encode(Key key) {
    if constexpr (std::is_floating_point_v<Key>) {
      return codec<Key>().encode(reinterpret<Code<Key>>(key));
    } else {
      return codec<Key>().encode(static_cast<Code<Key>>(key));  // NOLINT(bugprone-signed-char-misuse)
    }
  }

  template <class Key>
  LANEWISE_HOST_DEVICE static Key decode(Code<Key> code) {
    if constexpr (std::is_floating_point_v<Key>) {
      return reinterpret<Key>(codec<Key>().decode(code));
    } else {
      return static_cast<Key>(codec<Key>().decode(code));
    }
  }

  /// Whether `a` goes before `b`. Types that are not numbers use their `<`.
  template <class Key>
  LANEWISE_HOST_DEVICE bool operator()(const Key& a, const Key& b) const {
    if constexpr (is_numeric_key<Key>) {
      return codec<Key>().merge_zeros(encode(a)) < codec<Key>().merge_zeros(encode(b));
    } else {
      return Reverse ? b < a : a < b;
    }
  }
};

}  // namespace detail

/// The comparator for smallest first.
using Ascending = detail::NumericOrder<false>;

/// The comparator for largest first.
using Descending = detail::NumericOrder<true>;

}  // namespace lanewise
