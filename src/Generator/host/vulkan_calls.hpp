/// @file
/// Vulkan's results as exceptions, its objects as owning pointers, and two things that every program needs.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/vulkan_sorter.hpp>

namespace lanewise::generator::detail::vulkan {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

inline void check(VkResult result, const std::string& doing) {
  if (result != VK_SUCCESS) throw Error{"Vulkan failed to " + doing + ": error " + std::to_string(result)};
}

template <class Handle>
Owned<Handle> own(VkDevice device, Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
  return {handle, [device, destroy](Handle owned) { destroy(device, owned, nullptr); }};
}

template <class Handle, class Info>
Owned<Handle> make(VkDevice device, VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                   void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                   const std::type_identity_t<Info>& info, const std::string& what) {
  Handle handle = VK_NULL_HANDLE;
  check(create(device, &info, nullptr, &handle), "make " + what);
  return own(device, handle, destroy);
}

/// Calls a function that first counts things and then lists them.
template <class T, class Enumerate, class... Arguments>
std::vector<T> list(Enumerate enumerate, Arguments... arguments) {
  std::uint32_t count = 0;
  enumerate(arguments..., &count, nullptr);
  std::vector<T> found(count);
  enumerate(arguments..., &count, found.data());
  return found;
}

inline constexpr VkMemoryPropertyFlags host_memory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// A storage buffer with memory of its own.
class Storage {
 public:
  Storage(const VulkanQueue& queue, VkDeviceSize bytes, VkMemoryPropertyFlags memory);

  [[nodiscard]] VkDescriptorBufferInfo whole() const { return {buffer_.get(), 0, bytes_}; }

  /// Null unless the memory is visible to the host.
  [[nodiscard]] void* data() const { return data_; }

 private:
  VkDeviceSize bytes_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  void* data_ = nullptr;
};

/// A command buffer for work that the host waits for.
class Submitter {
 public:
  explicit Submitter(const VulkanQueue& queue);

  void run(const std::function<void(VkCommandBuffer)>& record);

 private:
  VulkanQueue queue_;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

/// Makes what the earlier stages wrote visible to the later ones.
void barrier(VkCommandBuffer commands, VkPipelineStageFlags earlier, VkPipelineStageFlags later);

inline constexpr VkPipelineStageFlags device_and_host = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT;

}  // namespace lanewise::generator::detail::vulkan
