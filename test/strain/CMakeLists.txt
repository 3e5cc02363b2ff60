lanewise_add_test(strain SOURCES jobs.cpp memory.cpp threads.cpp LIBRARIES lanewise::dynamics PLATFORMS cpu cuda hip)
