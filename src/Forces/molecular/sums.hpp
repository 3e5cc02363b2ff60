/// @file
/// Forces and energies that many threads add to. Both are in fixed point, so the order of the additions does not
/// matter.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::detail {

using FixedWord = unsigned long long;

/// A number as a multiple of `1 / scale`, held within a limit. NaN becomes the limit.
template <class Real>
LANEWISE_HOST_DEVICE FixedWord to_fixed(Real value, Real limit, Real scale) {
  return static_cast<FixedWord>(nearest_integer(held_within(value, limit) * scale));
}

/// The force on each sorted atom, an axis after the other.
struct ForceSums {
  static constexpr double scale = 1 << 30;
  /// Only atoms that all but coincide reach it. It leaves room for dozens of such parts in one sum.
  static constexpr double largest_part = 1 << 27;

  FixedWord* words;
  int stride;

  template <class Real>
  LANEWISE_HOST_DEVICE static FixedWord fixed(Real force) {
    return to_fixed<Real>(force, largest_part, scale);
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE FixedWord& word(unsigned sorted, unsigned axis) const {
    return words[axis * stride + sorted];
  }

  template <class Real>
  LANEWISE_HOST_DEVICE void add(unsigned sorted, Vec3<Real> force) const {
    atomic_add(&word(sorted, 0), fixed(force.x));
    atomic_add(&word(sorted, 1), fixed(force.y));
    atomic_add(&word(sorted, 2), fixed(force.z));
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Vec3d read(unsigned sorted) const {
    return 1 / scale * Vec3<FixedWord>{word(sorted, 0), word(sorted, 1), word(sorted, 2)}.as<long long>().as<double>();
  }

  /// Whoever uses a force clears it for the next evaluation.
  LANEWISE_HOST_DEVICE void clear(unsigned sorted) const { word(sorted, 0) = word(sorted, 1) = word(sorted, 2) = 0; }
};

/// What an evaluation sums over the system.
enum Total : int {
  bond_total,
  angle_total,
  dihedral_total,
  cmap_total,
  lj14_total,
  coulomb14_total,
  lj_total,
  coulomb_total,
  restraint_total,
  virial_total,
  kinetic_total,
  total_count
};

struct Totals {
  double of[total_count] = {};
};

/// Several copies, so that the additions seldom queue up. Whole numbers and fractions have a word each.
struct TotalSums {
  static constexpr int copies = 32;
  static constexpr double fraction_scale = 1LL << 36;
  /// A part is held within this, and a total that reaches half of it is not to be trusted.
  static constexpr double largest_part = 1e15;

  FixedWord words[copies][total_count][2];

  LANEWISE_HOST_DEVICE void add(std::int64_t copy, int total, double value) {
    if (value == 0) return;
    const FixedWord whole = to_fixed(value, largest_part, 1.0);
    FixedWord(&own)[2] = words[copy % copies][total];
    atomic_add(own, whole);
    atomic_add(own + 1, to_fixed(value - static_cast<double>(static_cast<long long>(whole)), 1.0, fraction_scale));
  }

  [[nodiscard]] Totals read() const {
    Totals totals;
    for (int total = 0; total < total_count; ++total) {
      FixedWord sum[2] = {};
      for (const auto& copy : words) {
        sum[0] += copy[total][0];
        sum[1] += copy[total][1];
      }
      totals.of[total] = static_cast<double>(static_cast<long long>(sum[0])) +
                         static_cast<double>(static_cast<long long>(sum[1])) / fraction_scale;
    }
    return totals;
  }
};

template <class Body>
struct SumEach {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;

  std::int64_t count;
  Body body;
  TotalSums* sums;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    Totals own;
    if (global_thread(context) < count) body(global_thread(context), own);
    LANEWISE_UNROLL
    for (int total = 0; total < total_count; ++total) {
      if (!any(context, own.of[total] != 0)) continue;
      const double sum = reduce(context, own.of[total]);
      if (lane(context) == 0) sums->add(context.block(), total, sum);
    }
  }
};

template <class Body>
struct WithoutTotals {
  static constexpr int max_threads = SumEach<Body>::max_threads;
  static constexpr int cpu_grain = cpu_grain_of<Body>;

  Body body;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    Totals unused;
    body(index, unused);
  }
};

/// Queues `body(index, totals)` for each index below `count`. What it adds to the totals goes to `sums`.
template <Platform P, class Body>
void sum_each(Stream& stream, std::int64_t count, const Body& body, TotalSums* sums) {
  if constexpr (P == Platform::cpu) {
    launch_on_host(stream, [=, threads = stream.device().multiprocessors] {
      parallel_ranges(threads, count, cpu_grain_of<Body>, [&](std::int64_t begin, std::int64_t end) {
        Totals own;
        for (std::int64_t index = begin; index < end; ++index) body(index, own);
        for (int total = 0; total < total_count; ++total) sums->add(begin / cpu_grain_of<Body>, total, own.of[total]);
      });
    });
  } else {
    constexpr int threads = SumEach<Body>::max_threads;
    launch<P>(stream, {divide_up(count, threads), threads}, SumEach<Body>{count, body, sums});
  }
}

/// The same, but if `sums` is null, what it would add is never computed.
template <Platform P, class Body>
void sum_each_if_wanted(Stream& stream, std::int64_t count, const Body& body, TotalSums* sums) {
  sums != nullptr ? sum_each<P>(stream, count, body, sums) : for_each<P>(stream, count, WithoutTotals<Body>{body});
}

}  // namespace lanewise::detail
