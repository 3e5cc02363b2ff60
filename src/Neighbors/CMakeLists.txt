lanewise_add_library(neighbors cell.cpp cluster_list.cpp neighbor_list.cpp verlet_list.cpp list/list_builder.cpp list/list_rules.cpp
                     search/bins.cpp search/cpu_candidates.cpp search/exclusions.cpp search/faults.cpp)
lanewise_kernel_sources(lanewise_neighbors cluster_kernels.cpp verlet_kernels.cpp list/list_kernels.cpp list/search_as_found.cpp
                        list/search_sorted.cpp list/search_sparse.cpp search/bins_kernels.cpp)
target_link_libraries(lanewise_neighbors PUBLIC lanewise::sorting PRIVATE hwy::hwy)
