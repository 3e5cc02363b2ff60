lanewise_add_library(c c_neighbors.cpp c_status.cpp c_stream.cpp)
target_link_libraries(lanewise_c PRIVATE lanewise::neighbors)

if(LANEWISE_BUILD_PYTHON)
  add_subdirectory(Python)
endif()
