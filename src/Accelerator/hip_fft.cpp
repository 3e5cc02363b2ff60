#include <lanewise/Accelerator/fft.hpp>
#include <lanewise/Accelerator/gpu_runtime.hpp>

#define VKFFT_BACKEND 2  // HIP
#include <vkFFT.h>

namespace lanewise::detail {
namespace {

void check_vkfft(VkFFTResult status, const char* doing) {
  if (status != VKFFT_SUCCESS) throw Error{std::string{doing} + ": VkFFT's error " + std::to_string(status)};
}

/// VkFFT keeps pointers to the members.
class VkfftPlan {
 public:
  VkfftPlan(const Stream& stream, const FftSize& size, void* data, bool is_double)
      : stream_{static_cast<hipStream_t>(stream.native())},
        data_{data},
        bytes_{std::uint64_t{is_double ? 8U : 4U} * size[0] * size[1] * padded_row(size)} {
    check(hipDeviceGet(&device_, stream.device().index), "planning a Fourier transform");
    VkFFTConfiguration configuration{};
    configuration.FFTdim = size.size();
    std::copy(size.rbegin(), size.rend(), configuration.size);
    configuration.performR2C = 1;
    configuration.doublePrecision = is_double ? 1 : 0;
    configuration.device = &device_;
    configuration.stream = &stream_;
    configuration.num_streams = 1;
    configuration.buffer = &data_;
    configuration.bufferSize = &bytes_;
    check_vkfft(initializeVkFFT(&application_, configuration), "planning a Fourier transform");
  }
  VkfftPlan(const VkfftPlan&) = delete;
  VkfftPlan& operator=(const VkfftPlan&) = delete;
  ~VkfftPlan() { deleteVkFFT(&application_); }

  void run(bool forward) {
    VkFFTLaunchParams parameters{};
    check_vkfft(VkFFTAppend(&application_, forward ? -1 : 1, &parameters), "queueing a Fourier transform");
  }

 private:
  hipDevice_t device_{};
  hipStream_t stream_;
  void* data_;
  std::uint64_t bytes_;
  VkFFTApplication application_{};
};

}  // namespace

template <>
FftPlan plan_gpu_fft<Platform::hip>(Stream& stream, const FftSize& size, void* data, bool is_double) {
  const DeviceScope scope{stream.device().index};
  return [stream, plan = std::make_shared<VkfftPlan>(stream, size, data, is_double)](bool forward) {
    const DeviceScope running{stream.device().index};
    plan->run(forward);
  };
}

}  // namespace lanewise::detail
