configure_file(built_platforms.hpp.in ${include_root}/lanewise_built_platforms.hpp)

lanewise_add_library(accelerator cpu_launch.cpp device.cpp host_queue.cpp launch.cpp peek.cpp queue.cpp scan.cpp stream.cpp)
lanewise_kernel_sources(lanewise_accelerator peek_kernels.cpp scan_kernels.cpp)
lanewise_kernel_sources(lanewise_accelerator gpu_queue.cpp PLATFORMS cuda hip)
target_link_libraries(lanewise_accelerator PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(lanewise_accelerator PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)

# CMake adds a GPU's runtime only in projects that enable its language.
if(LANEWISE_CUDA)
  target_link_libraries(lanewise_accelerator INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
endif()
if(LANEWISE_HIP)
  target_link_libraries(lanewise_accelerator PRIVATE ${LANEWISE_HIP_RUNTIME})
endif()

if(LANEWISE_EMULATOR)
  target_sources(lanewise_accelerator PRIVATE emulator.cpp)
  target_link_libraries(lanewise_accelerator PRIVATE Boost::context)
endif()

# A library of its own: it is slow to compile, and only the host-called sorts need it.
if(LANEWISE_CUDA OR LANEWISE_HIP)
  lanewise_add_library(vendor_sort)
  lanewise_kernel_sources(lanewise_vendor_sort vendor_sort_32.cpp vendor_sort_64.cpp PLATFORMS cuda hip)
  target_link_libraries(lanewise_vendor_sort PRIVATE lanewise::accelerator)
endif()

if(LANEWISE_BUILD_DYNAMICS)
  lanewise_add_library(fft fft.cpp)
  lanewise_kernel_sources(lanewise_fft cuda_fft.cpp PLATFORMS cuda)
  lanewise_kernel_sources(lanewise_fft hip_fft.cpp PLATFORMS hip)
  target_include_directories(lanewise_fft SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR} $<$<BOOL:${LANEWISE_HIP}>:${VKFFT_INCLUDE_DIR}>)
  target_link_libraries(lanewise_fft PUBLIC lanewise::accelerator PRIVATE ${CMAKE_DL_LIBS})
endif()
