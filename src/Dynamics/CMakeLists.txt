lanewise_add_library(dynamics simulation.cpp system.cpp)
lanewise_kernel_sources(lanewise_dynamics step_kernels.cpp)
target_link_libraries(lanewise_dynamics PUBLIC lanewise::forces)
