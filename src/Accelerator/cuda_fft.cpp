// cuFFT is large, and comes as a shared library. It is loaded on first use, so that programs start without it.
#include <cufft.h>
#include <dlfcn.h>

#include <lanewise/Accelerator/fft.hpp>
#include <lanewise/Accelerator/gpu_runtime.hpp>

namespace lanewise::detail {
namespace {

void* find_in_cufft(const char* function) {
  static const std::string file = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
  static void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const found = library != nullptr ? dlsym(library, function) : nullptr;
  if (found == nullptr)
    throw Error{"loading " + file + ": put the CUDA Toolkit's lib64 folder on LD_LIBRARY_PATH, or use the CPU"};
  return found;
}

#define LANEWISE_CUFFT(function)                                                               \
  [] {                                                                                         \
    static const auto found = reinterpret_cast<decltype(&function)>(find_in_cufft(#function)); \
    return found;                                                                              \
  }()

void check_cufft(cufftResult status, const char* doing) {
  if (status != CUFFT_SUCCESS) static_cast<void>(cudaGetLastError());
  if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory{doing};
  if (status != CUFFT_SUCCESS) throw Error{std::string{doing} + ": cuFFT's error " + std::to_string(status)};
}

class CufftPlan {
 public:
  CufftPlan(const Stream& stream, const FftSize& size, cufftType type) {
    const CodeLock loading = begin_loading("planning a Fourier transform");
    check_cufft(LANEWISE_CUFFT(cufftPlan3d)(&handle_, size[0], size[1], size[2], type), "planning a Fourier transform");
    check_cufft(LANEWISE_CUFFT(cufftSetStream)(handle_, static_cast<cudaStream_t>(stream.native())),
                "giving a Fourier transform its stream");
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() {
    const CodeLock unloading{code_mutex};
    destroy_(handle_);
  }

  template <class In, class Out>
  void run(cufftResult (*execute)(cufftHandle, In*, Out*), void* data) const {
    check_cufft(execute(handle_, static_cast<In*>(data), static_cast<Out*>(data)), "queueing a Fourier transform");
  }

 private:
  decltype(&cufftDestroy) destroy_ = LANEWISE_CUFFT(cufftDestroy);
  cufftHandle handle_{};
};

}  // namespace

template <>
FftPlan plan_gpu_fft<Platform::cuda>(Stream& stream, const FftSize& size, void* data, bool is_double) {
  const DeviceScope scope{stream.device().index};
  const auto there = std::make_shared<CufftPlan>(stream, size, is_double ? CUFFT_D2Z : CUFFT_R2C);
  const auto back = std::make_shared<CufftPlan>(stream, size, is_double ? CUFFT_Z2D : CUFFT_C2R);
  return [=](bool forward) {
    const DeviceScope running{stream.device().index};
    if (is_double) {
      forward ? there->run(LANEWISE_CUFFT(cufftExecD2Z), data) : back->run(LANEWISE_CUFFT(cufftExecZ2D), data);
    } else {
      forward ? there->run(LANEWISE_CUFFT(cufftExecR2C), data) : back->run(LANEWISE_CUFFT(cufftExecC2R), data);
    }
  };
}

}  // namespace lanewise::detail
