find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(Threads REQUIRED)
# The toml++ package offers only a shared library, which the program would then need wherever it is copied.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

add_executable(lanewise
  main.cpp devices.cpp energy.cpp generate.cpp neighbors.cpp run.cpp amber_system.cpp output_file.cpp
  run/background_writer.cpp run/initial_state.cpp run/input.cpp run/input_value.cpp run/liquid.cpp run/log_row.cpp
  run/messages.cpp run/molecules.cpp run/progress.cpp run/progress_bar.cpp run/recorder.cpp run/run_files.cpp
  run/selection.cpp run/settings.cpp run/stage_start.cpp run/stages.cpp run/trajectory.cpp)
target_include_directories(lanewise PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(lanewise SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_definitions(lanewise PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(lanewise PRIVATE lanewise::lanewise lanewise::generator CLI11::CLI11 fmt::fmt-header-only
                      nlohmann_json::nlohmann_json Threads::Threads)
lanewise_compile_options(lanewise)
# The time is spent in the libraries, so light optimisation costs nothing and builds sooner.
target_compile_options(lanewise PRIVATE $<$<CONFIG:Release>:-O1>)
# This one formats millions of lines itself.
set_source_files_properties(neighbors.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
