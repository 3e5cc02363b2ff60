enable_language(C)
find_package(Threads REQUIRED)

lanewise_add_test(bindings
  SOURCES c_client.c c_lists.cpp c_errors.cpp
  LIBRARIES lanewise::c lanewise::formats Threads::Threads
  PLATFORMS cpu cuda hip)

# The manual's example is built from the manual itself.
set(manual ${PROJECT_SOURCE_DIR}/docs/c-interface.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT c_example.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(test_c_example ${CMAKE_CURRENT_BINARY_DIR}/c_example.c)
target_link_libraries(test_c_example PRIVATE lanewise::c)
add_test(NAME c_example COMMAND test_c_example)
set_tests_properties(c_example PROPERTIES LABELS cpu PASS_REGULAR_EXPRESSION "^0 1 -1 0 0\n1 0 1 0 0\n$")

foreach(target test_bindings test_c_example)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-pedantic-errors>")
endforeach()
