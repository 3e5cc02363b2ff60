option(LANEWISE_BUILD_GENERATOR "Build lanewise::generator even if no program or library here needs it" OFF)
option(LANEWISE_OPENCL "Build lanewise::opencl, which sorts OpenCL buffers" OFF)
option(LANEWISE_VULKAN "Build lanewise::vulkan, which sorts Vulkan buffers" OFF)

if(NOT (LANEWISE_BUILD_GENERATOR OR LANEWISE_OPENCL OR LANEWISE_VULKAN
        OR LANEWISE_BUILD_APPS OR LANEWISE_BUILD_BENCH OR LANEWISE_BUILD_TESTS))
  return()
endif()

find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)

lanewise_add_library(generator
  launch_plan.cpp manifest.cpp schedule.cpp shape.cpp host/checks.cpp
  print/dialect.cpp print/items.cpp print/printer.cpp print/substitute.cpp)
target_link_libraries(lanewise_generator PRIVATE
  $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# It prints a few pages of text, so light optimisation costs nothing and builds sooner.
target_compile_options(lanewise_generator PRIVATE $<$<CONFIG:Release>:-O1>)

if(LANEWISE_OPENCL)
  find_package(OpenCL REQUIRED)
  lanewise_add_library(opencl host/opencl_sorter.cpp)
  target_compile_definitions(lanewise_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(lanewise_opencl PUBLIC lanewise::generator OpenCL::OpenCL)
endif()

if(LANEWISE_VULKAN)
  find_package(Vulkan 1.3 REQUIRED)
  find_package(Threads REQUIRED)  # glslang's package links it without finding it
  find_package(glslang CONFIG REQUIRED)
  lanewise_add_library(vulkan host/spirv.cpp host/vulkan_calls.cpp host/vulkan_sorter.cpp)
  target_link_libraries(lanewise_vulkan
    PUBLIC lanewise::generator Vulkan::Vulkan
    PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits Threads::Threads)
endif()
