find_package(OpenMP REQUIRED COMPONENTS CXX)

configure_file(built_platforms.hpp.in ${include_root}/lanewise_built_platforms.hpp)

lanewise_add_library(accelerator cpu_launch.cpp device.cpp host_queue.cpp launch.cpp queue.cpp scan.cpp stream.cpp)
lanewise_kernel_sources(lanewise_accelerator scan_kernels.cpp)
lanewise_kernel_sources(lanewise_accelerator gpu_queue.cpp PLATFORMS cuda hip)
target_link_libraries(lanewise_accelerator PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(lanewise_accelerator PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)

if(LANEWISE_EMULATOR)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
  target_sources(lanewise_accelerator PRIVATE emulator.cpp)
  target_link_libraries(lanewise_accelerator PRIVATE Boost::context)
endif()

# A library of its own: it is slow to compile, and only the host-called sorts need it.
if(LANEWISE_CUDA OR LANEWISE_HIP)
  lanewise_add_library(vendor_sort)
  lanewise_kernel_sources(lanewise_vendor_sort vendor_sort_32.cpp vendor_sort_64.cpp PLATFORMS cuda hip)
endif()
