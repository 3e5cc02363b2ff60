/// @file
/// The context of a thread on a CUDA or HIP device. Only a GPU compiler sees its contents.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanewise/Accelerator/intrinsics.hpp>
#include <lanewise/Constants/warp.hpp>

#if defined(__CUDACC__) || defined(__HIP__)

namespace lanewise {

namespace detail {
/// The width that this pass generates device code for. It means nothing to host code, which asks the device.
#if defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__) || (defined(__HIP__) && !LANEWISE_DEVICE_PASS)
static constexpr int device_pass_lanes = constants::AmdCdnaWarp::size;
#elif defined(__HIP__)
static constexpr int device_pass_lanes = constants::AmdRdnaWarp::size;
#else
static constexpr int device_pass_lanes = constants::NvidiaWarp::size;
#endif
}  // namespace detail

/// A thread's place in a launch, and the primitives under the collectives of warp.hpp.
template <int Lanes>
struct GpuContext {
  static constexpr int lanes = Lanes;
  using Ballot = typename constants::WarpGeometry<Lanes>::Ballot;

  LANEWISE_DEVICE int thread() const { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
  LANEWISE_DEVICE int threads() const { return blockDim.x * blockDim.y * blockDim.z; }
  LANEWISE_DEVICE int block() const { return blockIdx.x; }
  LANEWISE_DEVICE int blocks() const { return gridDim.x; }

  LANEWISE_DEVICE void barrier() const { __syncthreads(); }
  LANEWISE_DEVICE bool barrier_any(bool vote) const { return __syncthreads_or(vote) != 0; }

  LANEWISE_DEVICE std::byte* shared_memory() const {
    extern __shared__ __attribute__((aligned(16))) std::byte dynamic_shared_memory[];
    return dynamic_shared_memory;
  }

  /// Reads from the lane `operand` of the logical warp or, with `Xor`, from the own lane XOR `operand`.
  template <int Width, bool Xor, class T>
  LANEWISE_DEVICE T shuffle(const T& value, int operand) const {
    auto words = Words<T>::of(value);
    LANEWISE_UNROLL
    for (std::uint32_t& word : words.word) {
#if defined(__HIP__)
      word = Xor ? __shfl_xor(word, operand, Width) : __shfl(word, operand & (Width - 1), Width);
#else
      word = Xor ? __shfl_xor_sync(members<Width>(), word, operand, Width)
                 : __shfl_sync(members<Width>(), word, operand, Width);
#endif
    }
    return words.value();
  }

  template <int Width>
  LANEWISE_DEVICE Ballot ballot(bool vote) const {
#if defined(__HIP__)
    const auto votes = static_cast<Ballot>(__ballot(vote));
#else
    const Ballot votes = __ballot_sync(members<Width>(), vote);
#endif
    return (votes & members<Width>()) >> first_lane<Width>();
  }

  template <int Width>
  LANEWISE_DEVICE void sync() const {
#if defined(__HIP__)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
    __syncwarp(members<Width>());
#endif
  }

 private:
  template <int Width>
  LANEWISE_DEVICE int first_lane() const {
    return thread() & (Lanes - Width);
  }

  template <int Width>
  LANEWISE_DEVICE Ballot members() const {
    return constants::WarpGeometry<Lanes>::all_lanes >> (Lanes - Width) << first_lane<Width>();
  }
};

/// The context for collectives inside a plain CUDA or HIP kernel.
static LANEWISE_DEVICE GpuContext<detail::device_pass_lanes> this_warp() { return {}; }

/// The same context, by the name that suits block collectives.
static LANEWISE_DEVICE GpuContext<detail::device_pass_lanes> this_block() { return {}; }

}  // namespace lanewise

#endif
