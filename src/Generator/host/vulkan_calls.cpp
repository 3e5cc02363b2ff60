#include <lanewise/Generator/host/vulkan_calls.hpp>

namespace lanewise::generator::detail::vulkan {
namespace {

std::uint32_t memory_type(VkPhysicalDevice device, std::uint32_t allowed, VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
  }
  throw Error{"the Vulkan device has no memory for a storage buffer"};
}

}  // namespace

Storage::Storage(const VulkanQueue& queue, VkDeviceSize bytes, VkMemoryPropertyFlags memory) : bytes_{bytes} {
  constexpr VkBufferUsageFlags usage =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  buffer_ = make(queue.device, vkCreateBuffer, vkDestroyBuffer,
                 {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage}, "a buffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(queue.device, buffer_.get(), &needs);
  memory_ = make(queue.device, vkAllocateMemory, vkFreeMemory,
                 {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                  .allocationSize = needs.size,
                  .memoryTypeIndex = memory_type(queue.physical_device, needs.memoryTypeBits, memory)},
                 "room for a buffer");
  check(vkBindBufferMemory(queue.device, buffer_.get(), memory_.get(), 0), "bind memory");
  if ((memory & host_memory) != 0) check(vkMapMemory(queue.device, memory_.get(), 0, bytes, 0, &data_), "map memory");
}

Submitter::Submitter(const VulkanQueue& queue)
    : queue_{queue},
      pool_{make(queue.device, vkCreateCommandPool, vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = queue.family},
                 "a command pool")},
      fence_{make(queue.device, vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "a fence")} {
  const VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(queue.device, &info, &commands_), "make a command buffer");
}

void Submitter::run(const std::function<void(VkCommandBuffer)>& record) {
  check(vkResetCommandPool(queue_.device, pool_.get(), 0), "reset commands");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands_, &begin), "begin commands");
  record(commands_);
  check(vkEndCommandBuffer(commands_), "end commands");
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  VkFence fence = fence_.get();
  check(vkResetFences(queue_.device, 1, &fence), "reset a fence");
  check(vkQueueSubmit(queue_.queue, 1, &submit, fence), "submit commands");
  check(vkWaitForFences(queue_.device, 1, &fence, VK_TRUE, UINT64_MAX), "run commands");
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags earlier, VkPipelineStageFlags later) {
  const auto access = [](VkPipelineStageFlags stages) -> VkAccessFlags {
    if (stages == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) return VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    return VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  };
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, access(earlier), access(later)};
  vkCmdPipelineBarrier(commands, earlier, later, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace lanewise::generator::detail::vulkan
