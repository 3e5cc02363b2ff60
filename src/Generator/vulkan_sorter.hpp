/// @file
/// Sorting Vulkan buffers with generated shaders.
#pragma once

#include <memory>

#include <vulkan/vulkan_core.h>

#include <lanewise/Generator/generate.hpp>

namespace lanewise::generator {

/// A compute queue of a Vulkan 1.1 device. These objects must outlive what is made with them.
struct VulkanQueue {
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  /// Whether the device was made with `subgroupSizeControl` and `computeFullSubgroups`. Without them, a device with
  /// several sub-group sizes cannot be held to one, and its lanes exchange keys through local memory.
  bool subgroup_size_control = false;
};

/// A sort, built for a device. One thread at a time may use it.
class VulkanSorter {
 public:
  /// Parts of storage buffers. Each range is in bytes, and cannot be `VK_WHOLE_SIZE`.
  struct Buffers {
    VkDescriptorBufferInfo keys{};
    VkDescriptorBufferInfo values{};
    VkDescriptorBufferInfo counts{};  ///< an `int32_t` for each row; without them, whole rows are sorted
  };

  /// What recorded commands refer to, the sorter's pipelines included. Keep it until they have run.
  using Recording = std::shared_ptr<const void>;

  /// Generates and builds a sort that suits the device. It may wait for the queue.
  /// @throws InvalidInput if the options cannot work on the device, and Error if Vulkan fails.
  explicit VulkanSorter(const VulkanQueue& queue, Options options = {});

  /// Builds a sort that is already generated.
  /// @throws InvalidInput if the device would run it in sub-groups of another size.
  VulkanSorter(const VulkanQueue& queue, const GeneratedSort& sort);

  /// Sorts in place after the queue's earlier work, and waits for the result.
  /// @throws InvalidInput if a buffer is missing, too small or misaligned.
  void sort(const Buffers& buffers, Extent extent);

  /// Records the same sort, with barriers before and after. It changes the bound compute pipeline, descriptor set 0
  /// and the push constants.
  [[nodiscard]] Recording record(VkCommandBuffer commands, const Buffers& buffers, Extent extent) const;

  [[nodiscard]] const Shape& shape() const;

 private:
  class Pipelines;
  std::shared_ptr<Pipelines> pipelines_;
};

}  // namespace lanewise::generator
