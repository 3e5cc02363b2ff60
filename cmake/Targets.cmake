# Functions that declare targets.

# The project's own warnings and code generation settings.
function(lanewise_compile_options target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:CUDA>:$<$<BOOL:${LANEWISE_WERROR}>:-Xptxas=-warn-spills>;-Xfatbin=-compress-all>")
  if(LANEWISE_WERROR)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX,HIP>:-Werror>)
  endif()
endfunction()

# lanewise_add_library(NAME SOURCES...) declares lanewise::NAME.
function(lanewise_add_library name)
  add_library(lanewise_${name} STATIC ${ARGN})
  add_library(lanewise::${name} ALIAS lanewise_${name})
  set_target_properties(lanewise_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(lanewise_${name} PUBLIC lanewise::headers)
  lanewise_compile_options(lanewise_${name})
endfunction()

# lanewise_kernel_sources(TARGET SOURCES... [PLATFORMS ...]) compiles each source once for each platform of this build.
# The source sees its platform as lanewise::compiled_platform.
function(lanewise_kernel_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" PLATFORMS)
  set(suffix_cuda cu)
  set(suffix_hip hip)
  set(suffix_emulator emulator.cpp)
  foreach(platform IN LISTS LANEWISE_PLATFORMS)
    if(arg_PLATFORMS AND NOT platform IN_LIST arg_PLATFORMS)
      continue()
    endif()
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
      cmake_path(ABSOLUTE_PATH source)
      if(platform STREQUAL cpu)
        target_sources(${target} PRIVATE ${source})
        continue()
      endif()
      cmake_path(GET source STEM stem)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels/${stem}.${suffix_${platform}})
      cmake_path(GET wrapper PARENT_PATH folder)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${folder} OUTPUT_VARIABLE relative)  # so that ccache hits in any clone
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${relative}\"  // NOLINT(bugprone-suspicious-include)\n")
      target_sources(${target} PRIVATE ${wrapper})
      if(platform STREQUAL emulator)
        # Four widths of every kernel: light optimisation builds in half the time and runs about as fast.
        set_source_files_properties(${wrapper} PROPERTIES COMPILE_DEFINITIONS LANEWISE_EMULATE COMPILE_OPTIONS -O1)
      endif()
    endforeach()
  endforeach()
endfunction()
