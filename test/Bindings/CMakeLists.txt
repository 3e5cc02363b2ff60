enable_language(C)
find_package(Threads REQUIRED)

lanewise_add_test(bindings
  SOURCES c_client.c c_lists.cpp c_errors.cpp
  LIBRARIES lanewise::c lanewise::formats Threads::Threads
  PLATFORMS cpu cuda hip)

# The manual's example is built from the manual itself.
include(../docs/Examples.cmake)
lanewise_extract_examples(c-interface.md c c_example.c)
add_executable(test_c_example ${CMAKE_CURRENT_BINARY_DIR}/c_example.c)
target_link_libraries(test_c_example PRIVATE lanewise::c)
add_test(NAME c_example COMMAND test_c_example)
set_tests_properties(c_example PROPERTIES LABELS cpu PASS_REGULAR_EXPRESSION "^0 1 -1 0 0\n1 0 1 0 0\n$")

foreach(target test_bindings test_c_example)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-pedantic-errors>")
endforeach()

if(LANEWISE_BUILD_PYTHON)
  set(pytest ${Python_EXECUTABLE} -B -m pytest -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/Python)
  add_test(NAME python.cpu COMMAND ${pytest} -m "not gpu")
  add_test(NAME python.gpu COMMAND ${pytest} -m gpu)
  set_tests_properties(python.cpu PROPERTIES LABELS cpu)
  set_tests_properties(python.gpu PROPERTIES LABELS "cuda;hip" SKIP_RETURN_CODE 77)
  set_tests_properties(python.cpu python.gpu PROPERTIES TIMEOUT 900 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
