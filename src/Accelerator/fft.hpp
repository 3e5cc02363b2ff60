/// @file
/// Three-dimensional Fourier transforms of real data, by each platform's library: cuFFT, VkFFT on HIP, and pocketfft on
/// the CPU and the emulator. Link `lanewise::fft`.
#pragma once

#include <array>
#include <functional>
#include <span>

#include <lanewise/Accelerator/stream.hpp>

namespace lanewise {

/// The points along each axis. The last runs fastest.
using FftSize = std::array<int, 3>;

/// The reals in a row along the last axis: room for its `size[2] / 2 + 1` complex results.
constexpr int padded_row(const FftSize& size) { return 2 * (size[2] / 2 + 1); }

namespace detail {

/// Queues a transform, forward or not.
using FftPlan = std::function<void(bool forward)>;

template <Platform P>
FftPlan plan_gpu_fft(Stream& stream, const FftSize& size, void* data, bool is_double);

}  // namespace detail

/// Transforms one array of padded rows in place, without normalising. On a GPU, the transforms ignore gates.
class RealFft {
 public:
  /// `data` is in device memory, and must outlive this object.
  /// @throws Error if the platform's library cannot be loaded.
  RealFft(Stream& stream, const FftSize& size, std::span<float> data);
  RealFft(Stream& stream, const FftSize& size, std::span<double> data);

  /// Queue a transform on the constructor's stream.
  void forward() const { plan_(true); }
  void backward() const { plan_(false); }

 private:
  detail::FftPlan plan_;
};

}  // namespace lanewise
