#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 0
#include <gemmi/third_party/pocketfft_hdronly.h>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/fft.hpp>
#include <lanewise/Accelerator/host_queue.hpp>

namespace lanewise {
namespace {

/// The threads share the planes of the first axis, and then those of the second.
template <class Real>
void transform_on_host(int threads, const FftSize& size, Real* data, bool forward) {
  using Complex = std::complex<Real>;
  using pocketfft::shape_t;
  const auto [planes, rows, columns] =
      std::array<std::size_t, 3>{std::size_t(size[0]), std::size_t(size[1]), std::size_t(size[2])};
  const std::size_t results = columns / 2 + 1;
  const auto row_bytes = static_cast<std::ptrdiff_t>(results * sizeof(Complex));
  auto* const spectrum = reinterpret_cast<Complex*>(data);
  const auto along = [&](Complex* first, std::size_t count, std::ptrdiff_t stride) {
    const pocketfft::stride_t strides{stride, sizeof(Complex)};
    pocketfft::c2c(shape_t{count, results}, strides, strides, {0}, forward, first, first, Real{1});
  };
  const auto across_planes = [&] {
    detail::run_tasks(threads, size[1],
                      [&](std::int64_t row) { along(spectrum + row * results, planes, row_bytes * size[1]); });
  };
  if (!forward) across_planes();
  detail::run_tasks(threads, size[0], [&](std::int64_t plane) {
    Complex* const complexes = spectrum + plane * rows * results;
    auto* const reals = reinterpret_cast<Real*>(complexes);
    const pocketfft::stride_t real_strides{row_bytes, sizeof(Real)};
    const pocketfft::stride_t strides{row_bytes, sizeof(Complex)};
    if (forward) pocketfft::r2c(shape_t{rows, columns}, real_strides, strides, 1, true, reals, complexes, Real{1});
    along(complexes, rows, row_bytes);
    if (!forward) pocketfft::c2r(shape_t{rows, columns}, strides, real_strides, 1, false, complexes, reals, Real{1});
  });
  if (forward) across_planes();
}

template <class Real>
detail::FftPlan plan(Stream& stream, const FftSize& size, std::span<Real> data) {
  if (std::min({size[0], size[1], size[2]}) < 1 ||
      std::ssize(data) != std::int64_t{size[0]} * size[1] * padded_row(size))
    throw InvalidInput{"a Fourier transform needs an array of exactly its padded rows"};
  return dispatch(stream.device().platform, [&]<Platform P>() -> detail::FftPlan {
    if constexpr (P == Platform::cuda || P == Platform::hip) {
      return detail::plan_gpu_fft<P>(stream, size, data.data(), sizeof(Real) == 8);
    } else {
      const int threads = P == Platform::cpu ? stream.device().multiprocessors : 1;
      return [=, own = stream](bool forward) mutable {
        detail::launch_on_host(own, [=] { transform_on_host(threads, size, data.data(), forward); });
      };
    }
  });
}

}  // namespace

RealFft::RealFft(Stream& stream, const FftSize& size, std::span<float> data) : plan_{plan(stream, size, data)} {}

RealFft::RealFft(Stream& stream, const FftSize& size, std::span<double> data) : plan_{plan(stream, size, data)} {}

}  // namespace lanewise
