find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(LANEWISE_HIGHWAY_INCLUDE_DIR hwy/contrib/sort/vqsort.h REQUIRED)
find_library(LANEWISE_HIGHWAY_LIBRARY hwy REQUIRED)
find_library(LANEWISE_HIGHWAY_CONTRIB_LIBRARY hwy_contrib REQUIRED)

lanewise_add_library(sorting host/cpu_sort.cpp host/sort.cpp)
lanewise_kernel_sources(lanewise_sorting host/sample_sort.cpp host/segmented_sort.cpp PLATFORMS cuda hip emulator)
lanewise_kernel_sources(lanewise_sorting host/vendor_call.cpp PLATFORMS cuda hip)
target_include_directories(lanewise_sorting SYSTEM PRIVATE ${LANEWISE_HIGHWAY_INCLUDE_DIR})
target_link_libraries(lanewise_sorting
  PUBLIC lanewise::accelerator
  PRIVATE OpenMP::OpenMP_CXX ${LANEWISE_HIGHWAY_CONTRIB_LIBRARY} ${LANEWISE_HIGHWAY_LIBRARY}
          $<TARGET_NAME_IF_EXISTS:lanewise_vendor_sort>)
