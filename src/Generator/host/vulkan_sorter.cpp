#include <utility>

#include <lanewise/Generator/host/checks.hpp>
#include <lanewise/Generator/host/spirv.hpp>
#include <lanewise/Generator/host/vulkan_calls.hpp>

namespace lanewise::generator {
namespace {

using namespace detail::vulkan;

constexpr std::uint32_t binding_count = 4;

/// What a device says of itself.
class Properties {
 public:
  explicit Properties(const VulkanQueue& queue) {
    if (queue.physical_device == VK_NULL_HANDLE || queue.device == VK_NULL_HANDLE || queue.queue == VK_NULL_HANDLE) {
      throw InvalidInput{"a Vulkan sort needs a physical device, a device and a queue"};
    }
    const auto extensions =
        list<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, queue.physical_device, nullptr);
    const bool tells_sizes = std::ranges::any_of(extensions, [](const VkExtensionProperties& extension) {
      return std::string_view{extension.extensionName} == VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    });
    subgroups_.pNext = tells_sizes || queue.subgroup_size_control ? &sizes_ : nullptr;
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups_};
    vkGetPhysicalDeviceProperties2(queue.physical_device, &all);
    general_ = all.properties;
    controlled_ = queue.subgroup_size_control && (sizes_.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  }

  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return general_.limits; }

  [[nodiscard]] bool shuffles() const {
    return (subgroups_.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) != 0 &&
           (subgroups_.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  }

  [[nodiscard]] bool can_require(const Shape& shape) const {
    const std::uint32_t lanes = shape.lanes;
    return controlled_ && lanes >= sizes_.minSubgroupSize && lanes <= sizes_.maxSubgroupSize &&
           std::cmp_less_equal(shape.warps, sizes_.maxComputeWorkgroupSubgroups);
  }

  [[nodiscard]] DeviceLimits for_generator() const {
    DeviceLimits device{.vendor = general_.vendorID,
                        .threads = static_cast<int>(
                            std::min(limits().maxComputeWorkGroupInvocations, limits().maxComputeWorkGroupSize[0])),
                        .shared_bytes = static_cast<int>(limits().maxComputeSharedMemorySize)};
    if (!shuffles() || (!controlled_ && sizes_.minSubgroupSize != sizes_.maxSubgroupSize)) return device;
    for (std::uint32_t lanes = sizes_.minSubgroupSize; lanes > 0 && lanes <= sizes_.maxSubgroupSize; lanes *= 2) {
      device.shuffle_lanes.push_back(static_cast<int>(lanes));
    }
    return device;
  }

 private:
  VkPhysicalDeviceProperties general_{};
  VkPhysicalDeviceSubgroupProperties subgroups_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties sizes_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  bool controlled_ = false;
};

GeneratedSort generate_for(const VulkanQueue& queue, Options options) {
  options.target = Target::glsl;
  return generate(fit_to_device(options, Properties{queue}.for_generator()));
}

Owned<VkShaderModule> compile(VkDevice device, const GeneratedSort& sort) {
  const std::vector<std::uint32_t> words = detail::spirv_of(sort);
  return make(device, vkCreateShaderModule, vkDestroyShaderModule,
              {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
               .codeSize = sizeof(std::uint32_t) * words.size(),
               .pCode = words.data()},
              "a shader");
}

struct Descriptors {
  Owned<VkDescriptorPool> pool;
  VkDescriptorSet set = VK_NULL_HANDLE;
};

}  // namespace

class VulkanSorter::Pipelines {
 public:
  Pipelines(const VulkanQueue& queue, const GeneratedSort& sort)
      : shape_{sort.shape},
        properties_{queue},
        device_{queue.device},
        submitter_{queue},
        status_{queue, sizeof(std::uint32_t), host_memory} {
    detail::check_target(shape_, Target::glsl);
    check_fits();
    make_layouts();
    descriptors_ = make_descriptors();
    const Owned<VkShaderModule> shader = compile(device_, sort);
    for (const Kernel& kernel : kernels_of(shape_)) add_pipeline(shader.get(), kernel);
    *static_cast<std::uint32_t*>(status_.data()) = 0;
    run(plan_probe(shape_), {});
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] std::vector<Launch> plan(const Buffers& buffers, Extent extent) const {
    return detail::checked_plan(shape_, extent,
                                {size_of(buffers.keys), size_of(buffers.values), size_of(buffers.counts)});
  }

  void run(const std::vector<Launch>& launches, const Buffers& buffers) {
    submitter_.run([&](VkCommandBuffer commands) { record(commands, launches, buffers, descriptors_.set); });
    detail::check_sub_groups(shape_, *static_cast<const std::uint32_t*>(status_.data()));
  }

  void record(VkCommandBuffer commands, const std::vector<Launch>& launches, const Buffers& buffers,
              VkDescriptorSet set) const {
    if (launches.empty()) return;
    constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    bind(commands, buffers, set);
    for (const Launch& launch : launches) {
      barrier(commands, &launch == launches.data() ? device_and_host : compute, compute);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernels_[launch.kernel].get());
      vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof launch.job, &launch.job);
      vkCmdDispatch(commands, launch.blocks, 1, 1);
    }
    barrier(commands, compute, device_and_host);
  }

  [[nodiscard]] Descriptors make_descriptors() const {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, binding_count};
    Owned<VkDescriptorPool> pool = make(
        device_, vkCreateDescriptorPool, vkDestroyDescriptorPool,
        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size},
        "a descriptor pool");
    VkDescriptorSetLayout set_layout = set_layout_.get();
    const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool.get(), 1,
                                                 &set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(vkAllocateDescriptorSets(device_, &allocation, &set), "make a descriptor set");
    return {std::move(pool), set};
  }

 private:
  void check_fits() const {
    const DeviceLimits device = properties_.for_generator();
    if (shape_.exchange == Exchange::shuffle && !properties_.shuffles()) {
      throw InvalidInput{"the sort shuffles, which the device cannot"};
    }
    if (shape_.threads() > device.threads || shape_.shared_bytes() > device.shared_bytes) {
      throw InvalidInput{"the sort's block has more threads or shared memory than the device allows"};
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> size_of(const VkDescriptorBufferInfo& part) const {
    if (part.buffer == VK_NULL_HANDLE) return std::nullopt;
    const VkPhysicalDeviceLimits& limits = properties_.limits();
    if (part.range > limits.maxStorageBufferRange) {
      throw InvalidInput{"a buffer's range must be given in bytes, and this device takes at most " +
                         std::to_string(limits.maxStorageBufferRange)};
    }
    if (part.offset % limits.minStorageBufferOffsetAlignment != 0) {
      throw InvalidInput{"on this device a buffer's offset must be a multiple of " +
                         std::to_string(limits.minStorageBufferOffsetAlignment)};
    }
    return part.range;
  }

  void make_layouts() {
    std::array<VkDescriptorSetLayoutBinding, binding_count> bindings{};
    for (std::uint32_t i = 0; i < binding_count; ++i) {
      bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    }
    set_layout_ = make(device_, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = binding_count,
                        .pBindings = bindings.data()},
                       "a descriptor layout");
    VkDescriptorSetLayout set_layout = set_layout_.get();
    const VkPushConstantRange job{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Job)};
    layout_ = make(device_, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                    .setLayoutCount = 1,
                    .pSetLayouts = &set_layout,
                    .pushConstantRangeCount = 1,
                    .pPushConstantRanges = &job},
                   "a pipeline layout");
  }

  void add_pipeline(VkShaderModule shader, const Kernel& kernel) {
    const auto index = static_cast<std::uint32_t>(kernels_.size());
    const VkSpecializationMapEntry entry{0, 0, sizeof index};
    const VkSpecializationInfo choice{1, &entry, sizeof index, &index};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = static_cast<std::uint32_t>(shape_.lanes)};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .module = shader,
                                               .pName = "main",
                                               .pSpecializationInfo = &choice},
                                     .layout = layout_.get()};
    if (shape_.exchange == Exchange::shuffle && kernel.role != Kernel::Role::merge && properties_.can_require(shape_)) {
      info.stage.pNext = &lanes;
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "build " + kernel.name);
    kernels_.push_back(own(device_, pipeline, vkDestroyPipeline));
  }

  void bind(VkCommandBuffer commands, const Buffers& buffers, VkDescriptorSet set) const {
    // Every binding needs a buffer, even one that the launches never touch.
    std::array parts{buffers.keys, buffers.values, buffers.counts, status_.whole()};
    for (VkDescriptorBufferInfo& part : parts) part = part.buffer != VK_NULL_HANDLE ? part : status_.whole();
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .descriptorCount = binding_count,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = parts.data()};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set, 0, nullptr);
  }

  Shape shape_;
  Properties properties_;
  VkDevice device_;
  Submitter submitter_;
  Storage status_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Descriptors descriptors_;  ///< for the calls that wait
  std::vector<Owned<VkPipeline>> kernels_;
};

VulkanSorter::VulkanSorter(const VulkanQueue& queue, Options options)
    : VulkanSorter{queue, generate_for(queue, std::move(options))} {}

VulkanSorter::VulkanSorter(const VulkanQueue& queue, const GeneratedSort& sort)
    : pipelines_{std::make_shared<Pipelines>(queue, sort)} {}

void VulkanSorter::sort(const Buffers& buffers, Extent extent) {
  pipelines_->run(pipelines_->plan(buffers, extent), buffers);
}

VulkanSorter::Recording VulkanSorter::record(VkCommandBuffer commands, const Buffers& buffers, Extent extent) const {
  const Descriptors descriptors = pipelines_->make_descriptors();
  pipelines_->record(commands, pipelines_->plan(buffers, extent), buffers, descriptors.set);
  return std::make_shared<std::pair<std::shared_ptr<Pipelines>, Descriptors>>(pipelines_, descriptors);
}

const Shape& VulkanSorter::shape() const { return pipelines_->shape(); }

}  // namespace lanewise::generator
