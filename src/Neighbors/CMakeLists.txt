lanewise_add_library(neighbors cell.cpp search/bins.cpp verlet_list.cpp)
lanewise_kernel_sources(lanewise_neighbors search/bins_kernels.cpp verlet_kernels.cpp)
target_link_libraries(lanewise_neighbors PUBLIC lanewise::sorting)
