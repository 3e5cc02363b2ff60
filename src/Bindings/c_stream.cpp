#include <utility>

#include <lanewise/Bindings/c_support.hpp>

using namespace lanewise;
using namespace lanewise::detail;

namespace {

constexpr int c_platform(Platform platform) { return static_cast<int>(platform) + LANEWISE_PLATFORM_CPU; }

static_assert(c_platform(Platform::cpu) == LANEWISE_PLATFORM_CPU &&
                  c_platform(Platform::cuda) == LANEWISE_PLATFORM_CUDA &&
                  c_platform(Platform::hip) == LANEWISE_PLATFORM_HIP,
              "the C platforms follow the C++ ones in order");

Device chosen_device(int platform, int index) {
  if (checked_up_to(platform, LANEWISE_PLATFORM_HIP, "platform") == LANEWISE_PLATFORM_AUTO) {
    return find_device(best_device().platform, index);
  }
  return find_device(static_cast<Platform>(platform - LANEWISE_PLATFORM_CPU), index);
}

}  // namespace

lanewise_status lanewise_stream_create(int platform, int device, lanewise_stream** stream) {
  return guarded([&] {
    lanewise_stream*& made = cleared(stream, "stream");
    made = new lanewise_stream{Stream{chosen_device(platform, device)}};
  });
}

lanewise_status lanewise_stream_wrap(int platform, int device, void* native, lanewise_stream** stream) {
  return guarded([&] {
    lanewise_stream*& made = cleared(stream, "stream");
    if (platform != LANEWISE_PLATFORM_CUDA && platform != LANEWISE_PLATFORM_HIP) {
      throw InvalidInput{"a native stream needs the platform CUDA or HIP"};
    }
    made = new lanewise_stream{Stream{chosen_device(platform, device), native}};
  });
}

lanewise_status lanewise_stream_destroy(lanewise_stream* stream) {
  return guarded([&] { delete stream; });
}

lanewise_status lanewise_stream_describe(const lanewise_stream* stream, lanewise_stream_info* info) {
  return guarded([&] {
    lanewise_stream_info& described = cleared(info, "info");
    const Device& device = required(stream, "stream").stream.device();
    described = {c_platform(device.platform), device.index, device.name.c_str(), stream->stream.native()};
  });
}

lanewise_status lanewise_stream_synchronize(lanewise_stream* stream) {
  return guarded([&] { required(stream, "stream").stream.synchronize(); });
}

lanewise_status lanewise_allocate(lanewise_stream* stream, int64_t bytes, void** memory) {
  return guarded([&] {
    void*& address = cleared(memory, "memory");
    Buffer<std::byte> buffer{required(stream, "stream").stream, checked_count(bytes, "bytes")};
    if (void* const data = buffer.data()) address = stream->allocations.emplace(data, std::move(buffer)).first->first;
  });
}

lanewise_status lanewise_free(lanewise_stream* stream, void* memory) {
  return guarded([&] {
    if (required(stream, "stream").allocations.erase(memory) == 0 && memory != nullptr) {
      throw InvalidInput{"the memory to free is not from lanewise_allocate on this stream, or is free already"};
    }
  });
}

lanewise_status lanewise_copy(lanewise_stream* stream, void* to, const void* from, int64_t bytes) {
  return guarded([&] {
    const std::size_t size = checked_count(bytes, "bytes");
    lanewise::copy(required(stream, "stream").stream, checked_array<const std::byte>(from, size, "from"),
                   checked_array<std::byte>(to, size, "to"));
    stream->stream.synchronize();
  });
}
