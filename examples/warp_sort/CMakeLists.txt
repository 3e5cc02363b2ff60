cmake_minimum_required(VERSION 3.24)
project(medians LANGUAGES CXX)

find_package(lanewise 0.1 REQUIRED COMPONENTS accelerator)
if(NOT emulator IN_LIST LANEWISE_PLATFORMS)
  message(FATAL_ERROR "This example needs a Lanewise that was built with LANEWISE_EMULATOR")
endif()
lanewise_enable_languages()

add_executable(medians main.cpp)
lanewise_kernel_sources(medians medians.cpp PLATFORMS cuda hip emulator)
target_link_libraries(medians PRIVATE lanewise::accelerator)

enable_testing()
add_test(NAME medians COMMAND medians)
