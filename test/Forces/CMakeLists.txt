lanewise_add_test(forces SOURCES lennard_jones.cpp LIBRARIES lanewise::forces PLATFORMS cpu)
lanewise_add_test(topology SOURCES topology.cpp LIBRARIES lanewise::forces PLATFORMS cpu)
