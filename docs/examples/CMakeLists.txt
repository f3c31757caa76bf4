# Every C++ block of the README and the manual, compiled as one file of perf tests, and run where there is a GPU.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
set(code "#include \"kernels/kernels.hpp\"\n")
foreach(page "${PROJECT_SOURCE_DIR}/README.md" ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND code "${CMAKE_MATCH_1}\n")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
endforeach()
file(CONFIGURE OUTPUT manual.cu CONTENT "@code@" @ONLY)

# Linked like a perf executable but not registered as one: the examples have no baselines.
add_executable(manual_examples "${CMAKE_CURRENT_BINARY_DIR}/manual.cu" ../../framework/tests/gpu/subject_target.cpp)
_cugate_own_target(manual_examples)
target_compile_options(manual_examples PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(manual_examples PRIVATE cugate::detail_main perf_kernels GTest::gtest)
add_test(NAME manual.examples COMMAND manual_examples)
set_tests_properties(manual.examples PROPERTIES
  LABELS gpu RESOURCE_LOCK gpu ENVIRONMENT CUGATE_STRICT=0 SKIP_REGULAR_EXPRESSION "no usable GPU")
