/// @file
/// Integer operations for comparison-bound code. On NVIDIA GPUs, comparisons, minima and selections share one
/// half-rate pipe while the multiplier stands idle. These forms run on the multiplier there, and plainly elsewhere.
/// Also here: ways to keep the compiler from spending registers on what is cheap to work out again.
#pragma once

#include <cstdint>

#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise::detail {

#if defined(__CUDACC__)
/// In constant memory, where the compiler cannot see the values and turn the multiplications back into additions.
[[maybe_unused]] static __constant__ std::uint32_t hidden_unit[2] = {1U, ~0U};
#endif

/// Zero, though nvcc cannot tell. An array that is indexed with it lives in memory.
LANEWISE_DEVICE int hidden_zero() {
#if defined(__CUDA_ARCH__)
  return static_cast<int>(hidden_unit[0]) - 1;
#else
  return 0;
#endif
}

/// The greater of two 32-bit integers, given the lesser.
template <class T>
LANEWISE_DEVICE T other_of(T a, T b, T known) {
#if defined(__CUDA_ARCH__)
  std::uint32_t sum;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(hidden_unit[0]), "r"(b));
  asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(known), "r"(hidden_unit[1]));
  return static_cast<T>(sum);
#else
  static_cast<void>(known);
  return larger(a, b);
#endif
}

/// `if (condition) target = source`, without a branch.
template <class T>
LANEWISE_DEVICE void assign_if(bool condition, T& target, const T& source) {
#if defined(__CUDA_ARCH__)
  auto to = Words<T>::of(target);
  const auto from = Words<T>::of(source);
  LANEWISE_UNROLL
  for (int i = 0; i < Words<T>::size; ++i) {
    asm("{.reg .pred p; setp.ne.u32 p, %3, 0; @p mul.lo.u32 %0, %1, %2;}"
        : "+r"(to.word[i])
        : "r"(from.word[i]), "r"(hidden_unit[0]), "r"(static_cast<unsigned>(condition)));
  }
  target = to.value();
#else
  if (condition) target = source;
#endif
}

/// `if (condition) ++counter`, without a branch.
LANEWISE_DEVICE void increment_if(bool condition, int& counter) {
#if defined(__CUDA_ARCH__)
  asm("{.reg .pred p; setp.ne.u32 p, %2, 0; @p mad.lo.u32 %0, %0, %1, 1;}"
      : "+r"(counter)
      : "r"(hidden_unit[0]), "r"(static_cast<unsigned>(condition)));
#else
  counter += condition ? 1 : 0;
#endif
}

/// The same value, of which the compiler knows nothing. What is derived from it stays inside the enclosing loop, where
/// it would otherwise be hoisted out and take registers throughout.
LANEWISE_HOST_DEVICE int unhoisted(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("mov.u32 %0, %0;" : "+r"(value));
#endif
  return value;
}

/// The same for an address, so that each element after it is found in one instruction.
template <class T>
LANEWISE_HOST_DEVICE T* unhoisted(T* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// A context whose thread number is unhoisted(), for the body of a long loop.
template <class Context>
class Unhoisted : public Context {
 public:
  LANEWISE_DEVICE explicit Unhoisted(const Context& context) : Context{context}, thread_{unhoisted(context.thread())} {}
  [[nodiscard]] LANEWISE_DEVICE int thread() const { return thread_; }

 private:
  int thread_;
};

/// `condition ? a : b` word by word, which keeps structures in registers.
template <class T>
LANEWISE_DEVICE T select(bool condition, const T& a, const T& b) {
#if LANEWISE_DEVICE_PASS
  auto result = Words<T>::of(a);
  const auto other = Words<T>::of(b);
  LANEWISE_UNROLL
  for (int i = 0; i < Words<T>::size; ++i) result.word[i] = condition ? result.word[i] : other.word[i];
  return result.value();
#else
  return condition ? a : b;
#endif
}

}  // namespace lanewise::detail
