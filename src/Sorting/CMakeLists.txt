lanewise_add_library(sorting host/cpu_sort.cpp host/sort.cpp)
lanewise_kernel_sources(lanewise_sorting host/sample_sort.cpp host/segmented_sort.cpp PLATFORMS cuda hip emulator)
lanewise_kernel_sources(lanewise_sorting host/vendor_call.cpp PLATFORMS cuda hip)
target_link_libraries(lanewise_sorting
  PUBLIC lanewise::accelerator
  PRIVATE OpenMP::OpenMP_CXX hwy::hwy_contrib)
if(TARGET lanewise::vendor_sort)
  target_link_libraries(lanewise_sorting PRIVATE lanewise::vendor_sort)
endif()
