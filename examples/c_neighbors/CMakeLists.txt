cmake_minimum_required(VERSION 3.24)
project(shells LANGUAGES C CXX)

find_package(lanewise 0.1 REQUIRED COMPONENTS c)

add_executable(shells shells.c)
target_link_libraries(shells PRIVATE lanewise::c)

enable_testing()
add_test(NAME shells COMMAND shells)
set_tests_properties(shells PROPERTIES PASS_REGULAR_EXPRESSION "^0.707 12\n1.000 6\n1.225 24\n1.414 12\n$")
