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

# Offers a target as lanewise::NAME, in the tree and once installed.
function(lanewise_publish target name)
  add_library(lanewise::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY LANEWISE_LIBRARIES ${target})
endfunction()

# lanewise_add_library(NAME SOURCES...) declares lanewise::NAME.
function(lanewise_add_library name)
  add_library(lanewise_${name} STATIC ${ARGN})
  lanewise_publish(lanewise_${name} ${name})
  set_target_properties(lanewise_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT LANEWISE_INSTALL)
    set_target_properties(lanewise_${name} PROPERTIES EXCLUDE_FROM_ALL ON)  # built only if something links it
  endif()
  target_link_libraries(lanewise_${name} PUBLIC lanewise::headers)
  lanewise_compile_options(lanewise_${name})
endfunction()
