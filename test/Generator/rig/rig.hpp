/// @file
/// A device of any target behind one interface, for the tests and the benchmarks. Every call waits for its work.
#pragma once

#include <memory>
#include <span>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/generate.hpp>

namespace lanewise::generator {

/// This build or this machine lacks what was asked for.
class NoDevice : public Error {
 public:
  using Error::Error;
};

class Rig {
 public:
  enum Array { keys, values, counts, spare_keys, spare_values, array_count };

  virtual ~Rig() = default;

  [[nodiscard]] virtual std::string device_name() const = 0;

  /// Replaces the sort.
  virtual Shape build(const Options& options) = 0;
  virtual void build(const GeneratedSort& sort) = 0;

  /// Replaces an array. An empty one has no buffer.
  virtual void upload(Array array, std::span<const std::byte> bytes) = 0;
  virtual void download(Array array, std::span<std::byte> bytes) = 0;

  /// Between arrays of one size.
  virtual void copy(Array from, Array to) = 0;

  virtual void sort(Extent extent) = 0;

  /// The target's own handles.
  [[nodiscard]] virtual void* queue() = 0;
  [[nodiscard]] virtual void* buffer(Array array) = 0;

  template <class T>
  void put(Array array, const std::vector<T>& items) {
    upload(array, std::as_bytes(std::span{items}));
  }

  template <class T>
  std::vector<T> get(Array array, std::size_t count) {
    std::vector<T> items(count);
    if (count > 0) download(array, std::as_writable_bytes(std::span{items}));
    return items;
  }
};

enum class Processor { cpu, gpu };

/// On the first device of that kind. The Vulkan rig's queue() points to a VulkanQueue.
/// @throws NoDevice
std::unique_ptr<Rig> make_rig(Target target, Processor processor);

std::unique_ptr<Rig> make_opencl_rig(Processor processor);
std::unique_ptr<Rig> make_vulkan_rig(Processor processor);
std::unique_ptr<Rig> make_cuda_rig(Processor processor);

}  // namespace lanewise::generator
