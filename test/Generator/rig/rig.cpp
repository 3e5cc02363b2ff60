#include "rig.hpp"

namespace lanewise::generator {

std::unique_ptr<Rig> make_rig(Target target, [[maybe_unused]] Processor processor) {
#if LANEWISE_WITH_OPENCL
  if (target == Target::opencl) return make_opencl_rig(processor);
#endif
#if LANEWISE_WITH_VULKAN
  if (target == Target::glsl) return make_vulkan_rig(processor);
#endif
#if LANEWISE_WITH_NVRTC
  if (target == Target::cuda) return make_cuda_rig(processor);
#endif
  constexpr std::array needs{"LANEWISE_OPENCL", "LANEWISE_VULKAN", "LANEWISE_CUDA and CUDA 12.8 or later"};
  throw NoDevice{std::string{"it takes a build with "} + needs.at(static_cast<std::size_t>(target))};
}

}  // namespace lanewise::generator
