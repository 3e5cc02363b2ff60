find_package(nlohmann_json 3 CONFIG REQUIRED)

lanewise_add_test(apps
  SOURCES workspace.cpp energy_test.cpp generate_test.cpp neighbors_test.cpp run_test.cpp run_input_test.cpp
          run_output_test.cpp run_velocities_test.cpp
  LIBRARIES lanewise::formats lanewise::generator nlohmann_json::nlohmann_json
  PLATFORMS cpu cuda hip)
add_dependencies(test_apps lanewise)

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
