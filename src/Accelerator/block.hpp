/// @file
/// Collectives over a block. Every thread must make the call. `partials` is shared memory with an element for each
/// warp, and is free again when the call returns.
#pragma once

#include <lanewise/Accelerator/warp.hpp>
#include <lanewise/Constants/block_size.hpp>

namespace lanewise {

/// The most warps that a block has on any device.
inline constexpr int max_block_warps =
    constants::block_warps<constants::BlockSize::large, constants::IntelNarrowWarp::size>;

/// Combines the threads' values with an associative and commutative operation. Every thread gets the same bits.
template <class Context, class T, class Operation = Sum>
LANEWISE_DEVICE T block_reduce(const Context& context, T* partials, T value, Operation operation = {}) {
  value = reduce(context, value, operation);
  if (lane(context) == 0) partials[warp_index(context)] = value;
  context.barrier();
  T total = partials[0];
  for (int warp = 1; warp * Context::lanes < context.threads(); ++warp) total = operation(total, partials[warp]);
  context.barrier();
  return total;
}

/// A thread's part of a prefix sum.
template <class T>
struct PrefixSum {
  T before;  ///< the sum over the earlier threads
  T total;   ///< the sum over all threads
};

/// The prefix sum of the threads' values; `T{}` is zero. Threads from `holders` on must hold zero, and get only the
/// total.
template <class Context, class T>
LANEWISE_DEVICE PrefixSum<T> block_prefix_sum(const Context& context, T* partials, T value, int holders = 1 << 30) {
  holders = smaller(holders, context.threads());
  PrefixSum<T> sum{};
  if (warp_index(context) * Context::lanes < holders) {
    sum.before = exclusive_scan(context, value);
    if (lane(context) == Context::lanes - 1) partials[warp_index(context)] = sum.before + value;
  }
  context.barrier();
  LANEWISE_NO_UNROLL
  for (int first = 0; first * Context::lanes < holders; first += Context::lanes) {
    const int warp = first + lane(context);
    const T through = inclusive_scan(context, warp * Context::lanes < holders ? partials[warp] : T{});
    const int previous = warp_index(context) - 1 - first;
    const T earlier = shuffle(context, through, previous & (Context::lanes - 1));
    if (previous >= 0 && previous < Context::lanes) sum.before = sum.total + earlier + sum.before;
    sum.total = sum.total + shuffle(context, through, Context::lanes - 1);
  }
  context.barrier();
  return sum;
}

}  // namespace lanewise
