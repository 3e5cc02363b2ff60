/// @file
/// Loops on the CPU platform: OpenMP threads, and the widest vectors that the processor has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include <lanewise/Accelerator/annotations.hpp>

#if !defined(__CUDACC__) && !defined(__HIP__)
/// Vectorises the next loop on the CPU; the arguments are OpenMP clauses.
#define LANEWISE_SIMD(...) LANEWISE_PRAGMA(omp simd __VA_ARGS__)
#else
#define LANEWISE_SIMD(...)
#endif

namespace lanewise::detail {

/// Whether the processor has AVX2 and the rest of x86-64-v3.
bool has_wide_vectors();

/// Calls `task(0)` to `task(count - 1)` on up to `threads` threads, and rethrows an exception from any of them.
void run_tasks(int threads, std::int64_t count, const std::function<void(std::int64_t)>& task);

/// Calls `work` with everything that it calls inlined, and so compiled for the same instruction set.
template <class Work>
#if defined(__x86_64__)
[[gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]]
#endif
void run_wide(const Work& work) {
  work();
}

/// Calls `body(begin, end)` on pieces of [0, count) that are `grain` long.
template <class Body>
void parallel_ranges(int threads, std::int64_t count, std::int64_t grain, const Body& body) {
  const bool wide = has_wide_vectors();
  const auto piece = [&](std::int64_t task) {
    const auto work = [&] { body(task * grain, std::min(count, (task + 1) * grain)); };
    wide ? run_wide(work) : work();
  };
  run_tasks(threads, (count + grain - 1) / grain, std::cref(piece));
}

}  // namespace lanewise::detail
