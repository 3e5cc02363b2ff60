/// @file
/// Per-thread operations that each platform spells differently.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <lanewise/Accelerator/annotations.hpp>

namespace lanewise {

template <class T>
LANEWISE_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
LANEWISE_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// The quotient of two non-negative integers, rounded up.
template <class T>
LANEWISE_HOST_DEVICE constexpr T divide_up(T numerator, std::type_identity_t<T> denominator) {
  return (numerator + denominator - 1) / denominator;
}

/// The first multiple of `step` that is not below `value`.
template <class T>
LANEWISE_HOST_DEVICE constexpr T round_up(T value, std::type_identity_t<T> step) {
  return divide_up(value, step) * step;
}

/// The bytes of `from` as a `To` of the same size.
template <class To, class From>
LANEWISE_HOST_DEVICE To reinterpret(const From& from) {
  return __builtin_bit_cast(To, from);
}

/// The number of set bits.
template <std::unsigned_integral T>
LANEWISE_HOST_DEVICE int count_ones(T bits) {
#if LANEWISE_DEVICE_PASS
  return sizeof(T) > 4 ? __popcll(bits) : __popc(static_cast<unsigned>(bits));
#else
  return std::popcount(bits);
#endif
}

/// The number of bits that a value needs: 0 for 0, 1 for 1, 2 for 2 and 3.
template <std::unsigned_integral T>
LANEWISE_HOST_DEVICE int significant_bits(T bits) {
#if LANEWISE_DEVICE_PASS
  return sizeof(T) > 4 ? 64 - __clzll(static_cast<long long>(bits)) : 32 - __clz(static_cast<int>(bits));
#else
  return static_cast<int>(std::bit_width(bits));
#endif
}

/// The position of the lowest set bit of a nonzero value.
template <std::unsigned_integral T>
LANEWISE_HOST_DEVICE int lowest_bit(T bits) {
#if LANEWISE_DEVICE_PASS
  return (sizeof(T) > 4 ? __ffsll(static_cast<long long>(bits)) : __ffs(static_cast<int>(bits))) - 1;
#else
  return std::countr_zero(bits);
#endif
}

/// The position of the highest set bit, or -1 if there is none.
LANEWISE_HOST_DEVICE int highest_bit(unsigned bits) {
#if defined(__CUDA_ARCH__)
  int position;
  asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(bits));
  return position;
#else
  return significant_bits(bits) - 1;
#endif
}

/// The nearest number from 0 to 1. A GPU applies it to a sum or product for free.
LANEWISE_HOST_DEVICE float saturate(float value) {
#if LANEWISE_DEVICE_PASS
  return __saturatef(value);
#else
  return smaller(larger(value, 0.0F), 1.0F);
#endif
}

/// 1 / sqrt(x) of a normal number, within two units in the last place.
template <std::floating_point T>
LANEWISE_HOST_DEVICE T inverse_sqrt(T x) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 4) {
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  } else {
    return rsqrt(x);
  }
#elif LANEWISE_DEVICE_PASS
  return sizeof(T) == 4 ? rsqrtf(x) : rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

/// Adds to a value in device or shared memory, and returns the old one. `T` is int, unsigned or unsigned long long.
template <class T>
LANEWISE_HOST_DEVICE T atomic_add(T* target, std::type_identity_t<T> value) {
#if LANEWISE_DEVICE_PASS
  return atomicAdd(target, value);
#else
  return std::atomic_ref<T>{*target}.fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Raises a value in device or shared memory to at least `value`.
template <class T>
LANEWISE_HOST_DEVICE void atomic_max(T* target, std::type_identity_t<T> value) {
#if LANEWISE_DEVICE_PASS
  atomicMax(target, value);
#else
  const std::atomic_ref<T> shared{*target};
  T seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Lowers a value in device or shared memory to at most `value`.
template <class T>
LANEWISE_HOST_DEVICE void atomic_min(T* target, std::type_identity_t<T> value) {
#if LANEWISE_DEVICE_PASS
  atomicMin(target, value);
#else
  const std::atomic_ref<T> shared{*target};
  T seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Reads a word that other threads of the same launch may be writing.
template <class T>
LANEWISE_HOST_DEVICE T load_relaxed(const T* source) {
#if LANEWISE_DEVICE_PASS
  return *source;
#else
  return __atomic_load_n(source, __ATOMIC_RELAXED);
#endif
}

/// Writes a word that other threads of the same launch may be reading, or setting to the same value.
template <class T>
LANEWISE_HOST_DEVICE void store_relaxed(T* target, std::type_identity_t<T> value) {
#if LANEWISE_DEVICE_PASS
  *target = value;
#else
  __atomic_store_n(target, value, __ATOMIC_RELAXED);
#endif
}

/// The nearest value from `-limit` to `limit`. NaN becomes the limit.
template <class Real>
LANEWISE_HOST_DEVICE Real held_within(Real value, Real limit) {
#if LANEWISE_DEVICE_PASS
  return std::fmax(std::fmin(value, limit), -limit);
#else
  return value < limit ? larger(value, -limit) : limit;
#endif
}

/// Ties go to the even one.
template <class Real>
LANEWISE_HOST_DEVICE long long nearest_integer(Real value) {
#if LANEWISE_DEVICE_PASS
  return sizeof(Real) == 4 ? llrintf(value) : llrint(value);
#else
  return std::llrint(value);
#endif
}

/// Orders this thread's reads and writes of device memory for every other thread of the launch.
LANEWISE_HOST_DEVICE void memory_fence() {
#if LANEWISE_DEVICE_PASS
  __threadfence();
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

/// The 32-bit words that hold a trivially copyable `T`.
template <class T>
struct Words {
  static_assert(std::is_trivially_copyable_v<T>, "lanes exchange trivially copyable types only");
  static constexpr int size = (sizeof(T) + 3) / 4;

  std::uint32_t word[size];

  LANEWISE_HOST_DEVICE static Words of(const T& value) {
    if constexpr (sizeof(T) % 4 == 0) {
      return reinterpret<Words>(value);
    } else {
      Words words{};
      __builtin_memcpy(&words, &value, sizeof(T));
      return words;
    }
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE T value() const {
    if constexpr (sizeof(T) % 4 == 0) {
      return reinterpret<T>(*this);
    } else {
      struct {
        unsigned char byte[sizeof(T)];
      } bytes;
      __builtin_memcpy(&bytes, this, sizeof(T));
      return reinterpret<T>(bytes);
    }
  }
};

}  // namespace lanewise
