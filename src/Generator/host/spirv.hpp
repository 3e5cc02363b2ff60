/// @file
/// Compiling generated GLSL, with glslang.
#pragma once

#include <cstdint>
#include <vector>

#include <lanewise/Generator/generate.hpp>

namespace lanewise::generator::detail {

/// For Vulkan 1.1.
/// @throws Error with the compiler's messages.
std::vector<std::uint32_t> spirv_of(const GeneratedSort& sort);

}  // namespace lanewise::generator::detail
