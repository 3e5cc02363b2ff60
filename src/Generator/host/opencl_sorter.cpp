#include <CL/cl_ext.h>

#include <lanewise/Generator/host/checks.hpp>
#include <lanewise/Generator/host/opencl_calls.hpp>
#include <lanewise/Generator/opencl_sorter.hpp>

namespace lanewise::generator {
namespace {

using namespace detail::opencl;

cl_device_id device_of(cl_command_queue queue) {
  if (queue == nullptr) throw InvalidInput{"an OpenCL sort needs a command queue"};
  return info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

bool has_extension(cl_device_id device, const std::string& name) {
  return (' ' + text_info(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ').find(' ' + name + ' ') !=
         std::string::npos;
}

/// A device that can be told a sub-group size, or that has only one.
std::vector<int> shuffle_lanes_of(cl_device_id device) {
  if (!has_extension(device, "cl_intel_subgroups") && !has_extension(device, "cl_khr_subgroup_shuffle")) return {};
  if (has_extension(device, "cl_intel_required_subgroup_size")) {
    const auto sizes = list_info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    return {sizes.begin(), sizes.end()};
  }
  if (!has_extension(device, "cl_amd_device_attribute_query")) return {};
  return {static_cast<int>(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_WAVEFRONT_WIDTH_AMD))};
}

GeneratedSort generate_for(cl_device_id device, Options options) {
  const bool gpu = (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  options.target = Target::opencl;
  return generate(fit_to_device(
      options, {.vendor = gpu ? info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) : 0,
                .shuffle_lanes = shuffle_lanes_of(device),
                .threads = static_cast<int>(info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
                .shared_bytes = static_cast<int>(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE))}));
}

/// Sub-groups need OpenCL C 2.0 or later, which a compiler does not assume.
const char* language_for(cl_device_id device, const Shape& shape) {
  const std::string version = text_info(clGetDeviceInfo, device, CL_DEVICE_VERSION);
  if (shape.exchange == Exchange::local || version.starts_with("OpenCL 1")) return "";
  return version.starts_with("OpenCL 2") ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}

std::optional<std::uint64_t> size_of(cl_mem buffer) {
  if (buffer == nullptr) return std::nullopt;
  return info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

}  // namespace

OpenClSorter::OpenClSorter(cl_command_queue queue, Options options)
    : OpenClSorter{queue, generate_for(device_of(queue), std::move(options))} {}

OpenClSorter::OpenClSorter(cl_command_queue queue, const GeneratedSort& sort) : shape_{sort.shape} {
  detail::check_target(shape_, Target::opencl);
  cl_device_id device = device_of(queue);
  check(clRetainCommandQueue(queue), "keep the queue");
  queue_ = {queue, clReleaseCommandQueue};
  out_of_order_ = (info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  auto* const context = info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);

  const char* source = sort.source.c_str();
  const auto program = make("take a source", clReleaseProgram, clCreateProgramWithSource, context, 1, &source, nullptr);
  if (clBuildProgram(program.get(), 1, &device, language_for(device, shape_), nullptr, nullptr) != CL_SUCCESS) {
    throw Error{"OpenCL failed to build " + sort.file_name + ":\n" +
                text_info(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG)};
  }
  for (const Kernel& kernel : kernels_of(shape_)) {
    kernels_.push_back(make("find a kernel", clReleaseKernel, clCreateKernel, program.get(), kernel.name.c_str()));
  }

  cl_uint status = 0;
  status_ = make("allocate", clReleaseMemObject, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof status, &status);
  enqueue(plan_probe(shape_), {});
  check(clEnqueueReadBuffer(queue, status_.get(), CL_TRUE, 0, sizeof status, &status, 0, nullptr, nullptr),
        "read the status");
  detail::check_sub_groups(shape_, status);
}

void OpenClSorter::sort(const Buffers& buffers, Extent extent) {
  enqueue(
      detail::checked_plan(shape_, extent, {size_of(buffers.keys), size_of(buffers.values), size_of(buffers.counts)}),
      buffers);
}

void OpenClSorter::enqueue(const std::vector<Launch>& launches, const Buffers& buffers) {
  const auto keep_order = [&] {
    if (out_of_order_) check(clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, nullptr), "queue a barrier");
  };
  const std::size_t threads = shape_.threads();
  keep_order();
  for (const Launch& launch : launches) {
    cl_kernel kernel = kernels_[launch.kernel].get();
    cl_uint argument = 0;
    for (cl_mem buffer : {buffers.keys, buffers.values, buffers.counts, status_.get()}) {
      check(clSetKernelArg(kernel, argument++, sizeof(cl_mem), static_cast<void*>(&buffer)), "pass a buffer");
    }
    check(clSetKernelArg(kernel, argument, sizeof launch.job, &launch.job), "pass a job");
    const std::size_t total = threads * launch.blocks;
    check(clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &total, &threads, 0, nullptr, nullptr),
          "launch a kernel");
    keep_order();
  }
}

}  // namespace lanewise::generator
