/// @file
/// Markers for code that every platform compiles.
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define LANEWISE_DEVICE __device__ inline __attribute__((always_inline))
#define LANEWISE_HOST_DEVICE __host__ __device__ inline __attribute__((always_inline))
#else
/// Marks a function that kernels call.
#define LANEWISE_DEVICE inline
/// Marks a function that both kernels and host code call.
#define LANEWISE_HOST_DEVICE inline
#endif

#define LANEWISE_PRAGMA(text) _Pragma(#text)

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LANEWISE_DEVICE_PASS 1
#define LANEWISE_UNROLL _Pragma("unroll")
#define LANEWISE_UNROLL_ANYWHERE _Pragma("unroll")
#define LANEWISE_NO_UNROLL _Pragma("unroll 1")
#define LANEWISE_UNROLL_IF(condition) LANEWISE_PRAGMA(unroll 1 + 7 * (condition))
#else
/// 1 while a GPU compiler generates device code.
#define LANEWISE_DEVICE_PASS 0
/// Unrolls the next loop on a GPU, which keeps the arrays that it indexes in registers.
#define LANEWISE_UNROLL
/// Unrolls the next loop, of up to 16 turns, on the CPU too, so that a loop around it can become vector code.
#if defined(__CUDACC__)
#define LANEWISE_UNROLL_ANYWHERE
#else
#define LANEWISE_UNROLL_ANYWHERE _Pragma("GCC unroll 16")
#endif
/// Keeps the next loop rolled on a GPU, which saves instruction cache.
#define LANEWISE_NO_UNROLL
/// One or the other, by a constant, for a loop of up to eight turns.
#define LANEWISE_UNROLL_IF(condition)
#endif
