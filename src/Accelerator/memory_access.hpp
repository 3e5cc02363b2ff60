/// @file
/// Loads and stores of device memory with hints for the cache, or in forms that compilers do not find by themselves.
#pragma once

#include <cstddef>

#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise {

/// Reads 16 aligned bytes that will not be needed again soon, so that they do not displace other data from the cache.
template <class T>
LANEWISE_HOST_DEVICE T load_streaming(const T* source) {
  static_assert(sizeof(T) == 16 && alignof(T) == 16);
#if defined(__CUDA_ARCH__)
  Words<T> words;
  asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.word[0]), "=r"(words.word[1]), "=r"(words.word[2]), "=r"(words.word[3])
               : "l"(source));
  return words.value();
#else
  return *source;
#endif
}

/// Writes a value that this launch will not read again, so that the cache gives it up first.
template <class T>
LANEWISE_HOST_DEVICE void store_streaming(T* target, const T& value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, int>) return __stcs(target, value);
#endif
  *target = value;
}

/// Asks for the cache line at `address`, which will be read soon.
LANEWISE_HOST_DEVICE void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#elif !LANEWISE_DEVICE_PASS
  __builtin_prefetch(address);
#endif
}

/// The `T` that is `index * stride` bytes after `first`, or `otherwise` if the index is negative. Where the same
/// indices serve several arrays, nvcc would keep a predicate and a 64-bit offset for each in registers; this form keeps
/// the index alone. With an unhoisted() `first` the address takes one instruction, which mad.wide would not.
template <std::unsigned_integral T>
LANEWISE_DEVICE T load_unless_negative(const std::byte* first, int index, int stride, T otherwise) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 4) {
    asm volatile(
        "{.reg .pred p; .reg .u64 a; setp.ge.s32 p, %2, 0; mul.wide.s32 a, %2, %3;"
        "add.s64 a, %1, a; @p ld.global.u32 %0, [a];}"
        : "+r"(otherwise)
        : "l"(first), "r"(index), "r"(stride)
        : "memory");
  } else {
    asm volatile(
        "{.reg .pred p; .reg .u64 a; setp.ge.s32 p, %2, 0; mul.wide.s32 a, %2, %3;"
        "add.s64 a, %1, a; @p ld.global.u64 %0, [a];}"
        : "+l"(otherwise)
        : "l"(first), "r"(index), "r"(stride)
        : "memory");
  }
  return otherwise;
#else
  if (index >= 0)
    __builtin_memcpy(&otherwise, __builtin_assume_aligned(first + std::int64_t{index} * stride, sizeof(T)), sizeof(T));
  return otherwise;
#endif
}

/// The store that matches load_unless_negative().
template <std::unsigned_integral T>
LANEWISE_DEVICE void store_unless_negative(std::byte* first, int index, int stride, T value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 4) {
    asm volatile(
        "{.reg .pred p; .reg .u64 a; setp.ge.s32 p, %2, 0; mul.wide.s32 a, %2, %3;"
        "add.s64 a, %1, a; @p st.global.u32 [a], %0;}"
        :
        : "r"(value), "l"(first), "r"(index), "r"(stride)
        : "memory");
  } else {
    asm volatile(
        "{.reg .pred p; .reg .u64 a; setp.ge.s32 p, %2, 0; mul.wide.s32 a, %2, %3;"
        "add.s64 a, %1, a; @p st.global.u64 [a], %0;}"
        :
        : "l"(value), "l"(first), "r"(index), "r"(stride)
        : "memory");
  }
#else
  if (index >= 0)
    __builtin_memcpy(__builtin_assume_aligned(first + std::int64_t{index} * stride, sizeof(T)), &value, sizeof(T));
#endif
}

}  // namespace lanewise
