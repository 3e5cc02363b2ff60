#include <lanewise/Generator/host/opencl_calls.hpp>
#include <lanewise/Generator/opencl_sorter.hpp>

#include "rig.hpp"

namespace lanewise::generator {
namespace {

using namespace detail::opencl;

cl_device_id first_device(Processor processor) {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  const cl_device_type type = processor == Processor::gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  for (cl_uint i = 0; i < count; ++i) {
    cl_device_id device = nullptr;
    if (clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS) return device;
  }
  throw NoDevice{"OpenCL has no such device"};
}

class OpenClRig : public Rig {
 public:
  explicit OpenClRig(Processor processor)
      : device_{first_device(processor)},
        context_{make("make a context", clReleaseContext, clCreateContext, nullptr, 1, &device_, nullptr, nullptr)},
        queue_{make("make a queue", clReleaseCommandQueue, clCreateCommandQueue, context_.get(), device_, 0)} {}

  [[nodiscard]] std::string device_name() const override { return text_info(clGetDeviceInfo, device_, CL_DEVICE_NAME); }

  Shape build(const Options& options) override { return sorter_.emplace(queue_.get(), options).shape(); }
  void build(const GeneratedSort& sort) override { sorter_.emplace(queue_.get(), sort); }

  void upload(Array array, std::span<const std::byte> bytes) override {
    arrays_[array] = nullptr;
    if (bytes.empty()) return;
    arrays_[array] = make("allocate", clReleaseMemObject, clCreateBuffer, context_.get(), 0, bytes.size(), nullptr);
    finish(clEnqueueWriteBuffer(queue_.get(), at(array), CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
  }

  void download(Array array, std::span<std::byte> bytes) override {
    finish(clEnqueueReadBuffer(queue_.get(), at(array), CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
  }

  void copy(Array from, Array to) override {
    const auto bytes = info<std::size_t>(clGetMemObjectInfo, at(from), CL_MEM_SIZE);
    finish(clEnqueueCopyBuffer(queue_.get(), at(from), at(to), 0, 0, bytes, 0, nullptr, nullptr));
  }

  void sort(Extent extent) override {
    sorter_->sort({at(keys), at(values), at(counts)}, extent);
    finish(CL_SUCCESS);
  }

  void* queue() override { return queue_.get(); }
  void* buffer(Array array) override { return at(array); }

 private:
  cl_mem at(Array array) { return arrays_[array].get(); }

  void finish(cl_int queued) {
    check(queued, "queue a copy");
    check(clFinish(queue_.get()), "finish");
  }

  cl_device_id device_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::array<std::shared_ptr<_cl_mem>, array_count> arrays_;
  std::optional<OpenClSorter> sorter_;
};

}  // namespace

std::unique_ptr<Rig> make_opencl_rig(Processor processor) { return std::make_unique<OpenClRig>(processor); }

}  // namespace lanewise::generator
