find_package(nlohmann_json 3 CONFIG REQUIRED)

lanewise_add_test(apps
  SOURCES workspace.cpp energy_test.cpp generate_test.cpp limits_test.cpp neighbors_test.cpp run_test.cpp
          run_checkpoint_test.cpp run_input_test.cpp run_molecules_test.cpp run_output_test.cpp run_resume_test.cpp
          run_stages_test.cpp run_velocities_test.cpp
  LIBRARIES lanewise::formats lanewise::generator nlohmann_json::nlohmann_json
  PLATFORMS cpu cuda hip)

# The tests load this into the program. They look for both beside themselves.
add_library(signal_at_write MODULE signal_at_write.cpp)
set_target_properties(signal_at_write PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(signal_at_write PRIVATE ${CMAKE_DL_LIBS})
lanewise_compile_options(signal_at_write)
add_dependencies(test_apps lanewise signal_at_write)

# scripts/fuzz builds and runs these. Compiling them here too brings them under the warnings and the lint.
add_library(fuzz_targets OBJECT ../fuzz/main.cpp ../fuzz/format_targets.cpp ../fuzz/run_targets.cpp)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(fuzz_targets PRIVATE lanewise::headers)
target_compile_options(fuzz_targets PRIVATE -O0)
lanewise_compile_options(fuzz_targets)

include(../docs/Examples.cmake)
lanewise_extract_examples(generator.md sh generate.sh)
set_source_files_properties(generate_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS LANEWISE_GENERATE_EXAMPLES="${CMAKE_CURRENT_BINARY_DIR}/generate.sh")

# Without a GPU, generated CUDA can still be shown to compile alone, with neither warnings nor spills.
if(LANEWISE_CUDA)
  add_test(NAME generated.cuda.source
           COMMAND lanewise generate --target cuda --key f32 --value u32 --warps 3 --overwrite -o generated)
  add_test(NAME generated.cuda.nvcc COMMAND ${CMAKE_CUDA_COMPILER} -cubin -Werror all-warnings -Xptxas=-warn-spills
                                            generated/sort.cu -o generated/sort.cubin)
  set_tests_properties(generated.cuda.source PROPERTIES LABELS cpu FIXTURES_SETUP generated_cuda)
  set_tests_properties(generated.cuda.nvcc PROPERTIES LABELS cpu FIXTURES_REQUIRED generated_cuda)
endif()
