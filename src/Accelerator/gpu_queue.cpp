// The CUDA and HIP platforms: compiled once for each.
#include <lanewise/Accelerator/gpu_runtime.hpp>
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Accelerator/thread_stacks.hpp>

namespace lanewise::detail {
namespace {

using NativeEvent = LANEWISE_GPU(Event_t);

/// Lets this thread allocate and free while some stream captures a graph.
class RelaxedCapture {
 public:
  RelaxedCapture() { exchange(); }
  ~RelaxedCapture() { exchange(); }

 private:
  void exchange() { static_cast<void>(LANEWISE_GPU(ThreadExchangeStreamCaptureMode)(&mode_)); }

  LANEWISE_GPU(StreamCaptureMode) mode_ = LANEWISE_GPU(StreamCaptureModeRelaxed);
};

class GpuQueue final : public Queue {
 public:
  GpuQueue(const Device& device, void* const* native, bool urgent) : Queue{device}, owned_{native == nullptr} {
    const DeviceScope scope{device.index};
    if (owned_) {
      constexpr int usual_priority = 0;  // lower numbers go first
      check(LANEWISE_GPU(StreamCreateWithPriority)(&stream_, LANEWISE_GPU(StreamNonBlocking),
                                                   usual_priority - (urgent ? 1 : 0)),
            "creating a stream");
    } else {
      stream_ = static_cast<NativeStream>(*native);
    }
  }

  ~GpuQueue() override {
    if (owned_) static_cast<void>(LANEWISE_GPU(StreamDestroy)(stream_));
  }

  void* native() const override { return stream_; }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const DeviceScope scope{device().index};
    check(LANEWISE_GPU(MemcpyAsync)(to, from, bytes, LANEWISE_GPU(MemcpyDefault), stream_), "copying memory");
  }

  void zero(void* target, std::size_t bytes) override {
    const DeviceScope scope{device().index};
    check(LANEWISE_GPU(MemsetAsync)(target, 0, bytes, stream_), "clearing memory");
  }

  void wait_until_idle() override {
    const DeviceScope scope{device().index};
    check(LANEWISE_GPU(StreamSynchronize)(stream_), "waiting for the work on a stream");
  }

  std::shared_ptr<void> record() override {
    const DeviceScope scope{device().index};
    NativeEvent event{};
    check(LANEWISE_GPU(EventCreate)(&event), "creating an event");
    std::shared_ptr<void> owner{event, [](NativeEvent done) { static_cast<void>(LANEWISE_GPU(EventDestroy)(done)); }};
    check(LANEWISE_GPU(EventRecord)(event, stream_), "recording an event");
    return owner;
  }

  void wait_for(void* event) override {
    const DeviceScope scope{device().index};
    check(LANEWISE_GPU(StreamWaitEvent)(stream_, static_cast<NativeEvent>(event), 0), "ordering two streams");
  }

  void wait_on_host(void* event) override {
    check(LANEWISE_GPU(EventSynchronize)(static_cast<NativeEvent>(event)), "waiting for an event");
  }

  double seconds_between(void* start, void* end) override {
    float milliseconds = 0;
    check(LANEWISE_GPU(EventElapsedTime)(&milliseconds, static_cast<NativeEvent>(start), static_cast<NativeEvent>(end)),
          "timing two events");
    return 1e-3 * milliseconds;
  }

  void begin_capture() override {
    const DeviceScope scope{device().index};
    check(LANEWISE_GPU(StreamBeginCapture)(stream_, LANEWISE_GPU(StreamCaptureModeRelaxed)),
          "starting to capture a graph");
  }

  std::function<void()> end_capture() override {
    const DeviceScope scope{device().index};
    LANEWISE_GPU(Graph_t) graph{};
    check(LANEWISE_GPU(StreamEndCapture)(stream_, &graph), "capturing a graph");
    using Executable = LANEWISE_GPU(GraphExec_t);
    Executable executable{};
#if defined(__HIP__)
    const auto status = hipGraphInstantiateWithFlags(&executable, graph, 0);
#else
    const auto status = cudaGraphInstantiateWithFlags(&executable, graph, cudaGraphInstantiateFlagUseNodePriority);
#endif
    static_cast<void>(LANEWISE_GPU(GraphDestroy)(graph));
    check(status, "preparing a graph");
    const std::shared_ptr<void> owner{executable,
                                      [](Executable done) { static_cast<void>(LANEWISE_GPU(GraphExecDestroy)(done)); }};
    return [this, owner] {
      const DeviceScope replay_scope{device().index};
      check(LANEWISE_GPU(GraphLaunch)(static_cast<Executable>(owner.get()), stream_), "replaying a graph");
    };
  }

  bool capturing() const override {
    auto status = LANEWISE_GPU(StreamCaptureStatusNone);
    check(LANEWISE_GPU(StreamIsCapturing)(stream_, &status), "asking whether a stream captures a graph");
    return status != LANEWISE_GPU(StreamCaptureStatusNone);
  }

 private:
  Allocation try_allocate(std::size_t bytes) override {
    const DeviceScope scope{device().index};
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    const auto status = LANEWISE_GPU(Malloc)(&memory, bytes);
    if (status == LANEWISE_GPU(ErrorMemoryAllocation)) {
      static_cast<void>(LANEWISE_GPU(GetLastError)());
      return {};
    }
    check(status, "allocating device memory");
    // Freeing waits for the device, so queued work never loses its memory.
    return {static_cast<std::byte*>(memory), [](std::byte* data) {
              const RelaxedCapture relaxed_free;
              static_cast<void>(LANEWISE_GPU(Free)(data));
            }};
  }

  Allocation allocate_mapped(std::size_t bytes) override {
    const DeviceScope scope{device().index};
    const RelaxedCapture relaxed;
    void* memory = nullptr;
#if defined(__HIP__)
    const auto status = hipHostMalloc(&memory, bytes, hipHostMallocMapped);
    const auto release = hipHostFree;
#else
    const auto status = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
    const auto release = cudaFreeHost;
#endif
    check(status, "allocating pinned host memory");
    return {static_cast<std::byte*>(memory), [release](std::byte* data) {
              const RelaxedCapture relaxed_free;
              static_cast<void>(release(data));
            }};
  }

  NativeStream stream_{};
  bool owned_;
};

Device describe(int index) {
#if defined(__HIP__)
  hipDeviceProp_t properties{};
#else
  cudaDeviceProp properties{};
#endif
  check(LANEWISE_GPU(GetDeviceProperties)(&properties, index), "asking for a GPU's properties");
  return {
      .platform = compiled_platform,
      .index = index,
      .name = properties.name,
#if defined(__HIP__)
      .architecture = properties.gcnArchName,
#else
      .architecture = "sm_" + std::to_string(10 * properties.major + properties.minor),
#endif
      .lanes = properties.warpSize,
      .multiprocessors = properties.multiProcessorCount,
      .max_block_threads = properties.maxThreadsPerBlock,
#if defined(__HIP__)
      .shared_bytes = properties.sharedMemPerBlock,
#else
      .shared_bytes = properties.sharedMemPerBlockOptin,
#endif
      .memory_bytes = properties.totalGlobalMem,
  };
}

}  // namespace

void LANEWISE_GPU_RUNTIME::throw_failure(LANEWISE_GPU(Error_t) status, std::string_view doing) {
  static_cast<void>(LANEWISE_GPU(GetLastError)());  // or the next call would report it again
  if (status == LANEWISE_GPU(ErrorMemoryAllocation)) throw OutOfMemory{std::string{doing}};
  throw Error{std::string{doing} + ": " + LANEWISE_GPU(GetErrorString)(status)};
}

CodeLock LANEWISE_GPU_RUNTIME::begin_loading(std::string_view doing) {
  constexpr std::size_t ample = 32 << 20;
  CodeLock lock{code_mutex};
  const RelaxedCapture relaxed;
  std::size_t free = 0;
  std::size_t total = 0;
  check(LANEWISE_GPU(MemGetInfo)(&free, &total), doing);
  if (free < ample) throw OutOfMemory{std::string{doing}};
  return lock;
}

template <Platform P>
void release_gpu_stacks([[maybe_unused]] const Device& device) {
#if !defined(__HIP__)
  const DeviceScope scope{device.index};
  check(cudaDeviceSetLimit(cudaLimitStackSize, 0), "releasing the threads' stacks");
#endif
}

template <Platform P>
std::vector<Device> gpu_devices() {
  int count = 0;
  if (LANEWISE_GPU(GetDeviceCount)(&count) != LANEWISE_GPU(Success)) {  // no driver, an old one, or no GPU
    static_cast<void>(LANEWISE_GPU(GetLastError)());
    return {};
  }
  std::vector<Device> found;
  for (int index = 0; index < count; ++index) found.push_back(describe(index));
  return found;
}

template <Platform P>
std::shared_ptr<Queue> make_gpu_queue(const Device& device, void* const* native, bool urgent) {
  return std::make_shared<GpuQueue>(device, native, urgent);
}

template void release_gpu_stacks<compiled_platform>(const Device&);
template std::vector<Device> gpu_devices<compiled_platform>();
template std::shared_ptr<Queue> make_gpu_queue<compiled_platform>(const Device&, void* const*, bool);

}  // namespace lanewise::detail
