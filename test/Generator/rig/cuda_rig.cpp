// Compiles the generated source with NVRTC, and launches it by the shared plan.
#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Generator/host/checks.hpp>

#include "rig.hpp"

namespace lanewise::generator {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error{std::string{"CUDA failed: "} + cudaGetErrorString(status)};
}

std::string compile(const GeneratedSort& sort, const std::string& architecture) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, sort.source.c_str(), sort.file_name.c_str(), 0, nullptr, nullptr);
  const std::string option = "-arch=" + architecture;
  const char* const options = option.c_str();
  const bool compiled = nvrtcCompileProgram(program, 1, &options) == NVRTC_SUCCESS;
  std::size_t size = 0;
  (compiled ? nvrtcGetCUBINSize : nvrtcGetProgramLogSize)(program, &size);
  std::string result(size, '\0');
  (compiled ? nvrtcGetCUBIN : nvrtcGetProgramLog)(program, result.data());
  nvrtcDestroyProgram(&program);
  if (!compiled) throw Error{"NVRTC failed:\n" + result};
  return result;
}

Device first_device() {
  for (const Device& device : devices()) {
    if (device.platform == Platform::cuda) return device;
  }
  throw NoDevice{"CUDA has no device"};
}

class CudaRig : public Rig {
 public:
  [[nodiscard]] std::string device_name() const override { return stream_.device().name; }

  Shape build(const Options& options) override {
    Options for_cuda = options;
    for_cuda.target = Target::cuda;
    build(generate(for_cuda));
    return shape_;
  }

  void build(const GeneratedSort& sort) override {
    detail::check_target(sort.shape, Target::cuda);
    shape_ = sort.shape;
    image_ = compile(sort, stream_.device().architecture);
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, image_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_ = {library, cudaLibraryUnload};
    kernels_.clear();
    for (const Kernel& kernel : kernels_of(shape_)) {
      check(cudaLibraryGetKernel(&kernels_.emplace_back(), library, kernel.name.c_str()));
    }
    run(plan_probe(shape_));
    detail::check_sub_groups(shape_, lanewise::download(stream_, status_).front());
  }

  void upload(Array array, std::span<const std::byte> bytes) override {
    arrays_[array] = lanewise::upload(stream_, bytes);
  }

  void download(Array array, std::span<std::byte> bytes) override {
    lanewise::copy(stream_, arrays_[array].view().first(bytes.size()), bytes);
    stream_.synchronize();
  }

  void copy(Array from, Array to) override {
    lanewise::copy(stream_, arrays_[from], arrays_[to]);
    stream_.synchronize();
  }

  void sort(Extent extent) override {
    const auto size = [&](Array array) {
      return arrays_[array].size() > 0 ? std::optional{arrays_[array].size()} : std::nullopt;
    };
    run(detail::checked_plan(shape_, extent, {size(keys), size(values), size(counts)}));
  }

  void* queue() override { return stream_.native(); }
  void* buffer(Array array) override { return arrays_[array].data(); }

 private:
  void run(std::vector<Launch> launches) {
    std::array<void*, 4> buffers{buffer(keys), buffer(values), buffer(counts), status_.data()};
    for (Launch& launch : launches) {
      std::array<void*, 5> arguments{nullptr, nullptr, nullptr, nullptr, &launch.job};
      for (std::size_t i = 0; i < buffers.size(); ++i) arguments[i] = static_cast<void*>(&buffers[i]);
      check(cudaLaunchKernel(kernels_[launch.kernel], launch.blocks, shape_.threads(), arguments.data(), 0,
                             static_cast<cudaStream_t>(stream_.native())));
    }
    stream_.synchronize();
  }

  Stream stream_{first_device()};
  Buffer<std::uint32_t> status_ = lanewise::upload(stream_, std::vector{0U});
  std::array<Buffer<std::byte>, array_count> arrays_;
  Shape shape_{};
  std::string image_;
  std::shared_ptr<CUlib_st> library_;
  std::vector<cudaKernel_t> kernels_;
};

}  // namespace

std::unique_ptr<Rig> make_cuda_rig(Processor processor) {
  if (processor != Processor::gpu) throw NoDevice{"CUDA runs on GPUs only"};
  return std::make_unique<CudaRig>();
}

}  // namespace lanewise::generator
