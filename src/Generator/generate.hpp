/// @file
/// Lanewise's sorting networks as OpenCL C, Vulkan GLSL or CUDA source that includes nothing.
#pragma once

#include <optional>
#include <string>

#include <lanewise/Generator/launch_plan.hpp>

namespace lanewise::generator {

struct GeneratedSort {
  Shape shape;
  std::string file_name;  ///< the name, and `.cl`, `.comp` or `.cu`
  std::string source;
};

/// @throws InvalidInput with the reason if the options cannot work.
GeneratedSort generate(const Options& options);

/// JSON that describes the kernels and how to launch them. With an extent, it lists the launches that sort it.
std::string manifest_of(const GeneratedSort& sort, std::optional<Extent> extent = {});

}  // namespace lanewise::generator
