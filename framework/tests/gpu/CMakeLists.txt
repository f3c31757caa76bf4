add_executable(gpu_tests main.cpp buffers_test.cu cold_test.cu escape_test.cu hang_test.cu method_test.cu stopwatch_test.cu)
target_link_libraries(gpu_tests PRIVATE cugate::cuda GTest::gtest)
_cugate_own_target(gpu_tests)
gtest_discover_tests(gpu_tests DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77 TIMEOUT 120)

# On its own, since some of these keep CUPTI attached for good.
add_executable(collectors_tests main.cpp launches_test.cu collectors_test.cu patch_test.cu)
target_link_libraries(collectors_tests PRIVATE cugate::cuda cugate_engine GTest::gtest)
target_include_directories(collectors_tests SYSTEM PRIVATE "${CUGATE_CUPTI_INCLUDE_DIR}")
target_compile_options(collectors_tests PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -g>)
_cugate_own_target(collectors_tests)
gtest_discover_tests(collectors_tests DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77 TIMEOUT 120)

add_executable(host_trace_tests host_trace_test.cpp)
target_link_libraries(host_trace_tests PRIVATE cugate::cuda cugate_engine GTest::gtest_main)
target_compile_options(host_trace_tests PRIVATE -g)
_cugate_own_target(host_trace_tests)
gtest_discover_tests(host_trace_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

# A perf executable for test_gate_on_gpu.py to drive, kept out of `ctest -L perf`. It is a PTX-only build.
add_executable(gpu_subject subject.cu subject_target.cpp)
target_link_libraries(gpu_subject PRIVATE cugate::detail_main cugate::cuda GTest::gtest)
_cugate_own_target(gpu_subject)
set_target_properties(gpu_subject PROPERTIES CUDA_ARCHITECTURES 75-virtual)

foreach(selection "gate;not idling" "idle;idling")
  list(GET selection 0 name)
  list(GET selection 1 keywords)
  add_test(NAME on_device.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_pytest.sh"
    $<TARGET_FILE:gpu_subject> $<TARGET_FILE:cugate::tool> -k "${keywords}")
  set_tests_properties(on_device.${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

if(CUGATE_PYTHON)
  add_test(NAME on_device.frameworks COMMAND python3 -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/test_frameworks.py")
  set_tests_properties(on_device.frameworks PROPERTIES LABELS gpu RESOURCE_LOCK gpu TIMEOUT 600 SKIP_RETURN_CODE 5
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTEST_PLUGINS=cugate.plugin;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
endif()
