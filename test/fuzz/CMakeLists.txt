# A project of its own, which scripts/fuzz builds with Clang: the parsers under sanitizers, without any platform.
cmake_minimum_required(VERSION 3.24)
project(lanewise_fuzz LANGUAGES CXX)

find_package(fmt 9 CONFIG REQUIRED)
find_package(netCDF CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(CREATE_LINK ${root}/src ${PROJECT_BINARY_DIR}/lanewise SYMBOLIC)
file(GLOB formats CONFIGURE_DEPENDS ${root}/src/Formats/*.cpp)
set(library Dynamics/system.cpp Forces/lennard_jones.cpp Forces/topology.cpp Forces/topology_edits.cpp
            Forces/topology_waters.cpp Neighbors/cell.cpp)
list(TRANSFORM library PREPEND ${root}/src/)
set(program amber_system.cpp output_file.cpp run/initial_state.cpp run/input.cpp run/input_value.cpp run/liquid.cpp
            run/molecules.cpp run/progress.cpp run/run_files.cpp run/selection.cpp run/settings.cpp run/stages.cpp
            run/trajectory.cpp)
list(TRANSFORM program PREPEND ${root}/apps/)

add_executable(lanewise-fuzz main.cpp format_targets.cpp run_targets.cpp ${formats} ${library} ${program})
target_include_directories(lanewise-fuzz PRIVATE ${PROJECT_BINARY_DIR} ${root}/apps)
target_compile_features(lanewise-fuzz PRIVATE cxx_std_20)
target_compile_definitions(lanewise-fuzz PRIVATE NDEBUG _GLIBCXX_ASSERTIONS)
target_compile_options(lanewise-fuzz PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined
                       -fno-sanitize-recover=all)
target_link_options(lanewise-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(lanewise-fuzz PRIVATE fmt::fmt netCDF::netcdf ZLIB::ZLIB)
