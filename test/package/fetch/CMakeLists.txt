# Builds the C example against Lanewise from the git repository REPOSITORY, at the commit COMMIT.
cmake_minimum_required(VERSION 3.24)
project(fetching LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(lanewise GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT} OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(lanewise)

foreach(target lanewise lanewise-bench test_support)
  if(TARGET ${target})
    message(FATAL_ERROR "A project that fetches Lanewise must not get the target ${target}")
  endif()
endforeach()

enable_testing()
add_subdirectory(${lanewise_SOURCE_DIR}/examples/c_neighbors example)
