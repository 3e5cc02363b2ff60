#include <cstring>

#include <lanewise/Generator/host/vulkan_calls.hpp>

#include "rig.hpp"

namespace lanewise::generator {
namespace {

using namespace detail::vulkan;

Owned<VkInstance> make_instance() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&info, nullptr, &instance) != VK_SUCCESS) throw NoDevice{"Vulkan has no driver"};
  return {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};
}

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

VkPhysicalDevice first_device(VkInstance instance, Processor processor) {
  for (VkPhysicalDevice device : list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    const VkPhysicalDeviceProperties properties = properties_of(device);
    const bool cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (cpu == (processor == Processor::cpu) && properties.apiVersion >= VK_API_VERSION_1_3) return device;
  }
  throw NoDevice{"Vulkan 1.3 has no such device"};
}

VulkanQueue open_queue(VkPhysicalDevice device) {
  VulkanQueue queue{.physical_device = device, .subgroup_size_control = true};
  const auto families = list<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
  while ((families.at(queue.family).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++queue.family;
  const float priority = 1;
  const VkDeviceQueueCreateInfo wanted{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue.family, 1, &priority};
  const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                  .subgroupSizeControl = VK_TRUE,
                                                  .computeFullSubgroups = VK_TRUE};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &wanted};
  check(vkCreateDevice(device, &info, nullptr, &queue.device), "make a device");
  vkGetDeviceQueue(queue.device, queue.family, 0, &queue.queue);
  return queue;
}

class VulkanRig : public Rig {
 public:
  explicit VulkanRig(Processor processor) : queue_{open_queue(first_device(instance_.get(), processor))} {}

  [[nodiscard]] std::string device_name() const override { return properties_of(queue_.physical_device).deviceName; }

  Shape build(const Options& options) override { return sorter_.emplace(queue_, options).shape(); }
  void build(const GeneratedSort& sort) override { sorter_.emplace(queue_, sort); }

  void upload(Array array, std::span<const std::byte> bytes) override {
    arrays_[array].reset();
    if (bytes.empty()) return;
    std::memcpy(staging(bytes.size()).data(), bytes.data(), bytes.size());
    transfer(*staging_, arrays_[array].emplace(queue_, bytes.size(), VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
             bytes.size());
  }

  void download(Array array, std::span<std::byte> bytes) override {
    transfer(*arrays_[array], staging(bytes.size()), bytes.size());
    std::memcpy(bytes.data(), staging_->data(), bytes.size());
  }

  void copy(Array from, Array to) override { transfer(*arrays_[from], *arrays_[to], at(from).range); }
  void sort(Extent extent) override { sorter_->sort({at(keys), at(values), at(counts)}, extent); }

  void* queue() override { return &queue_; }
  void* buffer(Array array) override { return at(array).buffer; }

 private:
  VkDescriptorBufferInfo at(Array array) { return arrays_[array] ? arrays_[array]->whole() : VkDescriptorBufferInfo{}; }

  Storage& staging(std::size_t bytes) {
    return staging_ && staging_->whole().range >= bytes
               ? *staging_
               : staging_.emplace(queue_, bytes, host_memory | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  }

  void transfer(const Storage& from, const Storage& to, VkDeviceSize bytes) {
    submitter_.run([&](VkCommandBuffer commands) {
      const VkBufferCopy region{0, 0, bytes};
      vkCmdCopyBuffer(commands, from.whole().buffer, to.whole().buffer, 1, &region);
      barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, device_and_host);
    });
  }

  Owned<VkInstance> instance_ = make_instance();
  VulkanQueue queue_;
  Owned<VkDevice> device_{queue_.device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
  Submitter submitter_{queue_};
  std::optional<Storage> staging_;
  std::array<std::optional<Storage>, array_count> arrays_;
  std::optional<VulkanSorter> sorter_;
};

}  // namespace

std::unique_ptr<Rig> make_vulkan_rig(Processor processor) { return std::make_unique<VulkanRig>(processor); }

}  // namespace lanewise::generator
