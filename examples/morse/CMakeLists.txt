cmake_minimum_required(VERSION 3.24)
project(morse LANGUAGES CXX)

find_package(lanewise 0.1 REQUIRED COMPONENTS dynamics)
lanewise_enable_languages()

add_executable(morse main.cpp)
lanewise_kernel_sources(morse simulate.cpp)
target_link_libraries(morse PRIVATE lanewise::dynamics)

enable_testing()
add_test(NAME morse COMMAND morse)
