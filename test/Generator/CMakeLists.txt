find_package(nlohmann_json 3 CONFIG REQUIRED)
include(rig/Rig.cmake)
include(../docs/Examples.cmake)
lanewise_extract_examples(generator.md cpp generate.inc opencl.inc vulkan.inc)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

lanewise_add_test(generator SOURCES generate.cpp launch_plan.cpp
                  LIBRARIES lanewise::generator nlohmann_json::nlohmann_json PLATFORMS cpu)

add_executable(test_generated device.cpp misuse.cpp sorts.cpp $<$<BOOL:${LANEWISE_OPENCL}>:opencl_host.cpp>
               $<$<BOOL:${LANEWISE_VULKAN}>:vulkan_host.cpp>)
target_include_directories(test_generated PRIVATE ..)
target_link_libraries(test_generated PRIVATE generator_rig Boost::unit_test_framework)
target_compile_options(test_generated PRIVATE $<$<CONFIG:Release>:-O1>)
lanewise_compile_options(test_generated)

option(LANEWISE_REQUIRE_RUNTIMES "Fail, not skip, the tests whose OpenCL or Vulkan runtime for CPUs is missing" OFF)

# lanewise_run_generated(LABEL.RUNTIME DEVICE ... [ONLY FILTER] [ENVIRONMENT ...]); device.hpp explains DEVICE.
function(lanewise_run_generated name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ONLY "DEVICE;ENVIRONMENT")
  cmake_path(GET name STEM label)
  list(TRANSFORM arg_ONLY PREPEND --run_test=)
  add_test(NAME generated.${name} COMMAND test_generated --report_level=short ${arg_ONLY} -- ${arg_DEVICE})
  set_tests_properties(generated.${name} PROPERTIES LABELS ${label} TIMEOUT 900
                       ENVIRONMENT "${arg_ENVIRONMENT}" FAIL_REGULAR_EXPRESSION "Validation Error")
  if(gpu IN_LIST arg_DEVICE OR NOT LANEWISE_REQUIRE_RUNTIMES)
    set_tests_properties(generated.${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

lanewise_run_generated(opencl.gpu DEVICE opencl gpu)
lanewise_run_generated(vulkan.gpu DEVICE glsl gpu)
if(LANEWISE_CUDA)
  lanewise_run_generated(cuda.gpu DEVICE cuda gpu 32)
endif()

lanewise_run_generated(opencl.pocl DEVICE opencl cpu 0 ENVIRONMENT OCL_ICD_VENDORS=pocl.icd)

set(LANEWISE_INTEL_OPENCL "" CACHE PATH "The conda prefix of Intel's OpenCL runtime for CPUs, which has sub-groups")
set(intel OCL_ICD_VENDORS=${LANEWISE_INTEL_OPENCL}/etc/OpenCL/vendors/intel-ocl-cpu.icd)
if(LANEWISE_INTEL_OPENCL)
  list(APPEND intel LD_LIBRARY_PATH=${LANEWISE_INTEL_OPENCL}/lib)
endif()
lanewise_run_generated(opencl.intel16 DEVICE opencl cpu 16 ENVIRONMENT ${intel})
foreach(lanes 8 32 64)
  lanewise_run_generated(opencl.intel${lanes} DEVICE opencl cpu ${lanes} ONLY widths ENVIRONMENT ${intel})
endforeach()

# lavapipe's sub-groups are as wide as its vectors, and compute wrong results beyond 512 bits.
set(validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
               VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
lanewise_run_generated(vulkan.lavapipe8 DEVICE glsl cpu 8 ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=256)
lanewise_run_generated(vulkan.lavapipe4 DEVICE glsl cpu 4 ONLY !shapes ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=128 ${validation})
lanewise_run_generated(vulkan.lavapipe16 DEVICE glsl cpu 16 ONLY !shapes ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=512)
