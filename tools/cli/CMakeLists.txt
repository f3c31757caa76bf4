_cugate_sources(sources .)
add_executable(cugate_tool ${sources})
add_executable(cugate::tool ALIAS cugate_tool)
_cugate_own_target(cugate_tool)
target_link_libraries(cugate_tool PRIVATE cugate_engine CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS CUGATE_VERSION="${PROJECT_VERSION}")
set_target_properties(cugate_tool PROPERTIES
  OUTPUT_NAME cugate EXPORT_NAME tool RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
