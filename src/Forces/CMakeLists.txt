lanewise_add_library(forces lennard_jones.cpp)
target_link_libraries(lanewise_forces PUBLIC lanewise::neighbors)
