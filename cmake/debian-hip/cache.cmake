# Settings for Debian 12's HIP 5.2 packages: cmake -C cmake/debian-hip/cache.cmake. An ordinary ROCm needs none of them.
set(CMAKE_HIP_COMPILER clang++-15 CACHE FILEPATH "HIP compiler")
set(CMAKE_HIP_COMPILER_ROCM_ROOT ${CMAKE_CURRENT_LIST_DIR} CACHE PATH "Holds the stand-in for hip-lang")
set(CMAKE_HIP_FLAGS
    "--rocm-path=/usr --hip-version=5.2.21153 --hip-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
    CACHE STRING "HIP compiler flags")
