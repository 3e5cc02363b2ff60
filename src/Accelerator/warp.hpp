/// @file
/// Collectives over a warp, or over logical warps of `Width` consecutive lanes.
///
/// Each takes the kernel's context. `Width` is a power of two, and 0 means the whole warp. Every lane of a logical
/// warp must make the call; the other logical warps need not.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanewise/Accelerator/gpu_context.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise {

namespace detail {
template <int Width, int Lanes>
struct LogicalWidth {
  static_assert(Width >= 0 && (Width & (Width - 1)) == 0, "a logical warp has a power-of-two number of lanes");
  static_assert(Width <= Lanes, "a logical warp cannot be wider than the device's warp");
  static constexpr int value = Width == 0 ? Lanes : Width;
};
}  // namespace detail

/// The lanes in a logical warp.
template <int Width, class Context>
inline constexpr int width_of = detail::LogicalWidth<Width, Context::lanes>::value;

/// This thread's lane in its logical warp.
template <int Width = 0, class Context>
LANEWISE_DEVICE int lane(const Context& context) {
  return context.thread() & (width_of<Width, Context> - 1);
}

/// The number of this thread's logical warp in the block.
template <int Width = 0, class Context>
LANEWISE_DEVICE int warp_index(const Context& context) {
  return static_cast<int>(static_cast<unsigned>(context.thread()) / width_of<Width, Context>);
}

/// This thread's number in the launch.
template <class Context>
LANEWISE_DEVICE std::int64_t global_thread(const Context& context) {
  return std::int64_t{context.block()} * context.threads() + context.thread();
}

/// The block's shared memory from `offset` bytes on. The launch shape gives its size.
template <class T, class Context>
LANEWISE_DEVICE T* shared(const Context& context, std::size_t offset = 0) {
  return reinterpret_cast<T*>(context.shared_memory() + offset);
}

/// Makes the lanes' earlier writes to memory visible to each other.
template <int Width = 0, class Context>
LANEWISE_DEVICE void sync_warp(const Context& context) {
  context.template sync<width_of<Width, Context>>();
}

/// The `value` of the lane `source`, taken modulo the width.
template <int Width = 0, class Context, class T>
LANEWISE_DEVICE T shuffle(const Context& context, const T& value, int source) {
  return context.template shuffle<width_of<Width, Context>, false>(value, source);
}

/// The `value` of the lane whose number differs from this one's by the bits of `mask`, which is below the width.
template <int Width = 0, class Context, class T>
LANEWISE_DEVICE T shuffle_xor(const Context& context, const T& value, int mask) {
  return context.template shuffle<width_of<Width, Context>, true>(value, mask);
}

/// A bit for each lane's `vote`; bit 0 is the first lane of the logical warp.
template <int Width = 0, class Context>
LANEWISE_DEVICE typename Context::Ballot ballot(const Context& context, bool vote) {
  return context.template ballot<width_of<Width, Context>>(vote);
}

/// Whether any lane votes yes.
template <int Width = 0, class Context>
LANEWISE_DEVICE bool any(const Context& context, bool vote) {
  return ballot<Width>(context, vote) != 0;
}

/// A context that promises that the logical warps of a warp make the same calls together, which saves their
/// collectives some checks.
template <class Context>
struct InStep : Context {
  static constexpr bool in_step = true;

  LANEWISE_DEVICE explicit InStep(const Context& context) : Context{context} {}

  template <int Width, bool Xor, class T>
  [[nodiscard]] LANEWISE_DEVICE T shuffle(const T& value, int operand) const {
    return Context::template shuffle<Context::lanes, Xor>(value,
                                                          Xor ? operand : first<Width>() | (operand & (Width - 1)));
  }

  template <int Width>
  [[nodiscard]] LANEWISE_DEVICE typename Context::Ballot ballot(bool vote) const {
    constexpr auto members = constants::WarpGeometry<Context::lanes>::all_lanes >> (Context::lanes - Width);
    return Context::template ballot<Context::lanes>(vote) >> first<Width>() & members;
  }

  template <int Width>
  LANEWISE_DEVICE void sync() const {
    Context::template sync<Context::lanes>();
  }

 private:
  template <int Width>
  [[nodiscard]] LANEWISE_DEVICE int first() const {
    return this->thread() & (Context::lanes - Width);
  }
};

/// Addition, as an operation for reductions and scans.
struct Sum {
  template <class T>
  LANEWISE_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// The lesser value, as an operation for reductions and scans.
struct Minimum {
  template <class T>
  LANEWISE_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return smaller(a, b);
  }
};

/// The greater value, as an operation for reductions and scans.
struct Maximum {
  template <class T>
  LANEWISE_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return larger(a, b);
  }
};

/// Combines the lanes' values with an associative and commutative operation. Every lane gets the same bits.
template <int Width = 0, class Context, class T, class Operation = Sum>
LANEWISE_DEVICE T reduce(const Context& context, T value, Operation operation = {}) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  constexpr bool whole_words =
      width_of<Width, Context> == Context::lanes && (std::is_same_v<T, int> || std::is_same_v<T, unsigned>);
  if constexpr (whole_words && std::is_same_v<Operation, Sum>) {
    value = __reduce_add_sync(~0U, value);
  } else if constexpr (whole_words && std::is_same_v<Operation, Minimum>) {
    value = __reduce_min_sync(~0U, value);
  } else if constexpr (whole_words && std::is_same_v<Operation, Maximum>) {
    value = __reduce_max_sync(~0U, value);
  } else
#endif
  {
    LANEWISE_UNROLL
    for (int mask = 1; mask < width_of<Width, Context>; mask *= 2)
      value = operation(value, shuffle_xor<Width>(context, value, mask));
  }
  return value;
}

/// The bitwise OR of a whole warp's values, which NVIDIA's recent GPUs do in one instruction.
template <class Context>
LANEWISE_DEVICE typename Context::Ballot merge_bits(const Context& context, typename Context::Ballot bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_or_sync(~0U, bits);
#else
  return reduce(context, bits, [](auto a, auto b) { return a | b; });
#endif
}

/// Combines the values of the lanes up to this one, in order, with an associative operation.
template <int Width = 0, class Context, class T, class Operation = Sum>
LANEWISE_DEVICE T inclusive_scan(const Context& context, T value, Operation operation = {}) {
  const int own = lane<Width>(context);
  LANEWISE_UNROLL
  for (int distance = 1; distance < width_of<Width, Context>; distance *= 2) {
    const T earlier = shuffle<Width>(context, value, own - distance);
    if (own >= distance) value = operation(earlier, value);
  }
  return value;
}

/// Combines `initial` and the values of the lanes before this one.
template <int Width = 0, class Context, class T, class Operation = Sum>
LANEWISE_DEVICE T exclusive_scan(const Context& context, T value, std::type_identity_t<T> initial = {},
                                 Operation operation = {}) {
  const int own = lane<Width>(context);
  const T earlier = shuffle<Width>(context, inclusive_scan<Width>(context, value, operation), own - 1);
  return own == 0 ? initial : operation(initial, earlier);
}

}  // namespace lanewise
