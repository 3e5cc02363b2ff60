lanewise_add_library(forces lennard_jones.cpp topology.cpp topology_edits.cpp topology_waters.cpp molecular/cmap.cpp
                     molecular/ewald.cpp molecular/mesh.cpp molecular/molecular_forces.cpp)
lanewise_kernel_sources(lanewise_forces molecular/direct_kernels.cpp molecular/listed_kernels.cpp
                        molecular/mesh_kernels.cpp)
target_link_libraries(lanewise_forces PUBLIC lanewise::neighbors lanewise::fft)
