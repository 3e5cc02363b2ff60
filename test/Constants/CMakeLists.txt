lanewise_add_test(constants SOURCES constants.cpp PLATFORMS cpu)
