nanobind_add_module(lanewise_python NOMINSIZE NB_SUPPRESS_WARNINGS
                    arrays.cpp block_cache.cpp cells.cpp module.cpp neighbors.cpp sorts.cpp workspace.cpp)
lanewise_compile_options(lanewise_python)
target_compile_definitions(lanewise_python PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")

# Apart from the module, whose compiler options are for the host alone.
add_library(lanewise_python_kernels STATIC)
lanewise_kernel_sources(lanewise_python_kernels kernels.cpp)
lanewise_compile_options(lanewise_python_kernels)
set_target_properties(lanewise_python_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(lanewise_python_kernels PUBLIC lanewise::neighbors)

target_link_libraries(lanewise_python PRIVATE lanewise_python_kernels)
# The process may hold another copy of the GPU's runtime or of CUB, such as PyTorch's.
target_link_options(lanewise_python PRIVATE LINKER:--exclude-libs,ALL)

# The build tree holds a package too, which PYTHONPATH=build/python finds.
set(package ${PROJECT_BINARY_DIR}/python/lanewise)
set_target_properties(lanewise_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lanewise lanewise/*.py lanewise/*.pyi)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lanewise/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS lanewise_python DESTINATION lanewise)
endif()
