lanewise_add_test(runtime KERNELS SOURCES runtime.cpp)
lanewise_add_test(collectives KERNELS SOURCES collectives.cpp PLATFORMS emulator cuda hip)
lanewise_add_test(emulator KERNELS SOURCES emulator.cpp PLATFORMS emulator)
lanewise_add_test(fft SOURCES fft.cpp LIBRARIES lanewise::fft PLATFORMS cpu cuda hip)
