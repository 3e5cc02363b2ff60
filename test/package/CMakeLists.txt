# This build, with whatever GPU platforms it has, serves a project that has no GPU compiler.
# scripts/check-packages tries the other examples, and the other ways to install.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME package.use
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/examples/c_neighbors c_neighbors
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                 --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
set_tests_properties(package.install PROPERTIES LABELS cpu FIXTURES_SETUP installed)
set_tests_properties(package.use PROPERTIES LABELS cpu FIXTURES_REQUIRED installed)
