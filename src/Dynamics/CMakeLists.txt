lanewise_add_library(dynamics atomic_engine.cpp engine.cpp groups.cpp minimizer.cpp molecular_engine.cpp molecules.cpp
                     simulation.cpp system.cpp)
lanewise_kernel_sources(lanewise_dynamics atomic_kernels.cpp control_kernels.cpp minimizer_kernels.cpp
                        molecular_kernels.cpp)
target_link_libraries(lanewise_dynamics PUBLIC lanewise::forces)
