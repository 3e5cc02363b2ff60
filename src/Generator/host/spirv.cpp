#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Generator/host/spirv.hpp>

namespace lanewise::generator::detail {

std::vector<std::uint32_t> spirv_of(const GeneratedSort& sort) {
  [[maybe_unused]] static const bool started = glslang::InitializeProcess();
  constexpr auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  constexpr int vulkan_glsl_version = 100;
  const char* const source = sort.source.c_str();
  glslang::TShader shader{EShLangCompute};
  shader.setStrings(&source, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, vulkan_glsl_version);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!shader.parse(GetDefaultResources(), vulkan_glsl_version, false, rules) || !program.link(rules)) {
    throw Error{"glslang failed to compile " + sort.file_name + ":\n" + shader.getInfoLog() + program.getInfoLog()};
  }
  std::vector<std::uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  return words;
}

}  // namespace lanewise::generator::detail
