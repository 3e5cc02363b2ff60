find_package(nlohmann_json 3 CONFIG REQUIRED)

lanewise_add_test(apps
  SOURCES workspace.cpp energy_test.cpp neighbors_test.cpp run_test.cpp run_input_test.cpp run_output_test.cpp
          run_velocities_test.cpp
  LIBRARIES lanewise::formats nlohmann_json::nlohmann_json
  PLATFORMS cpu cuda hip)
add_dependencies(test_apps lanewise)
