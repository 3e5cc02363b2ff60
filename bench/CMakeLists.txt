find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
set(LANEWISE_BENCH_VESIN "" CACHE PATH "The folder of vesin's Python package, whose C library the benchmarks then time")
set(LANEWISE_BENCH_CCCL "" CACHE PATH "The include folder of a newer CCCL, whose CUB the benchmarks also time")

add_executable(lanewise-bench bench.cpp generated.cpp host_sorts.cpp lj.cpp main.cpp neighbor_scenes.cpp neighbors.cpp
               tile_suites.cpp vesin_peer.cpp)
target_include_directories(lanewise-bench PRIVATE .)
target_link_libraries(lanewise-bench PRIVATE lanewise::lanewise CLI11::CLI11 fmt::fmt-header-only OpenMP::OpenMP_CXX
                      ZLIB::ZLIB)
lanewise_compile_options(lanewise-bench)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The program holds OpenMM's script, so that it runs wherever it is copied.
file(READ openmm_peer.py openmm_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openmm_peer.py)
file(CONFIGURE OUTPUT openmm_peer.inc CONTENT "R\"python(@openmm_script@)python\"" @ONLY)
target_sources(lanewise-bench PRIVATE openmm_peer.cpp pme.cpp pme_jobs.cpp pme_physics.cpp)
set_source_files_properties(openmm_peer.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

include(${PROJECT_SOURCE_DIR}/test/Generator/rig/Rig.cmake)
target_link_libraries(lanewise-bench PRIVATE generator_rig)
if(LANEWISE_OPENCL)
  find_package(Boost 1.74 CONFIG REQUIRED)
  target_sources(lanewise-bench PRIVATE boost_compute_peer.cpp)
  target_link_libraries(lanewise-bench PRIVATE Boost::headers)
endif()

if(LANEWISE_BENCH_VESIN)
  set_source_files_properties(vesin_peer.cpp PROPERTIES COMPILE_DEFINITIONS LANEWISE_WITH_VESIN
                              INCLUDE_DIRECTORIES ${LANEWISE_BENCH_VESIN}/include)
  target_link_libraries(lanewise-bench PRIVATE ${LANEWISE_BENCH_VESIN}/lib/libvesin.so)
endif()

# A peer library with the CUB in `include_dir`, or the toolkit's.
function(lanewise_add_cub_peer name include_dir)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${include_dir} .)
  target_link_libraries(${name} PRIVATE lanewise::headers)
  target_compile_options(${name} PRIVATE -Xfatbin=-compress-all)
  target_link_libraries(lanewise-bench PRIVATE ${name})
endfunction()

if(LANEWISE_CUDA)
  target_sources(lanewise-bench PRIVATE cuda/lanewise_tiles.cu cuda/native_tiles.cu)
  lanewise_add_cub_peer(bench_cub_sorts "" cuda/cub_sorts.cu)
  lanewise_add_cub_peer(bench_cub_tiles "${LANEWISE_BENCH_CCCL}" cuda/cub_tiles.cu)
  if(LANEWISE_BENCH_CCCL)
    lanewise_add_cub_peer(bench_newer_cub_sorts ${LANEWISE_BENCH_CCCL} cuda/cub_sorts.cu)
  endif()
endif()
