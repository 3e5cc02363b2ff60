# The manual's examples are built from the manual itself. The tests include each one and check what it leaves.
include(Examples.cmake)
lanewise_extract_examples(accelerator.md cpp graph.inc scale.cpp dispatch.inc gates.inc collectives.inc emulator.inc)
lanewise_extract_examples(sorting.md cpp exchange.inc warp_sort.inc block_sort.inc smallest.inc sort.inc segments.inc)
lanewise_extract_examples(neighbors.md cpp list.inc nearest.inc batch.inc filters.inc overflow.inc visit.inc)
lanewise_extract_examples(dynamics.md cpp simulation.inc molecules.inc)
lanewise_extract_examples(formats.md cpp structure.inc amber.inc)
lanewise_check_excerpts(tutorial.md morse)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

lanewise_add_test(docs_host SOURCES host.cpp LIBRARIES lanewise::lanewise)
lanewise_kernel_sources(test_docs_host ${CMAKE_CURRENT_BINARY_DIR}/scale.cpp)
lanewise_add_test(docs_kernels KERNELS SOURCES kernels.cpp PLATFORMS emulator cuda hip)
lanewise_add_test(docs_visit KERNELS SOURCES visit.cpp LIBRARIES lanewise::neighbors)

find_package(ZLIB REQUIRED)
lanewise_add_test(docs_formats SOURCES formats.cpp LIBRARIES lanewise::formats ZLIB::ZLIB PLATFORMS cpu)

if(LANEWISE_BUILD_APPS AND LANEWISE_BUILD_PYTHON)
  add_test(NAME docs_program
           COMMAND ${Python_EXECUTABLE} -B -m pytest -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_program.py)
  set_tests_properties(docs_program PROPERTIES LABELS cpu TIMEOUT 900
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:lanewise>)
endif()
