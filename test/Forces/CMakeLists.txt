lanewise_add_test(forces SOURCES lennard_jones.cpp LIBRARIES lanewise::forces PLATFORMS cpu)
