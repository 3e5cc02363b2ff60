lanewise_add_library(forces lennard_jones.cpp)
target_link_libraries(lanewise_forces PUBLIC lanewise::neighbors)
target_sources(lanewise_forces PRIVATE topology.cpp topology_edits.cpp topology_waters.cpp)
