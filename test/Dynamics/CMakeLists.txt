lanewise_add_test(system SOURCES system.cpp LIBRARIES lanewise::dynamics PLATFORMS cpu)
lanewise_add_test(dynamics SOURCES forces.cpp trajectories.cpp LIBRARIES lanewise::lanewise)
lanewise_add_test(physics SOURCES physics.cpp LIBRARIES lanewise::dynamics PLATFORMS cpu cuda hip)
lanewise_add_test(amber SOURCES amber.cpp LIBRARIES lanewise::lanewise)
