# What ../speed.py times. It is a project of its own, so that its thousand points are no part of cugate's own gate.
cmake_minimum_required(VERSION 3.25)
project(cugate_speed LANGUAGES CXX CUDA)

find_package(cugate 1 REQUIRED)

add_library(kernels STATIC ../../kernels/kernels.cu)
target_link_libraries(kernels PUBLIC cugate::cuda)
target_include_directories(kernels PUBLIC ../..)

cugate_add_perf_tests(twelve SOURCES ../../reference_test.cu BASELINES "${CMAKE_BINARY_DIR}/baselines/twelve" GROUP target)
cugate_add_perf_tests(sweep SOURCES sweep_test.cu BASELINES "${CMAKE_BINARY_DIR}/baselines/sweep" GROUP target)
target_link_libraries(twelve PRIVATE kernels)
target_link_libraries(sweep PRIVATE kernels)

cugate_add_perf_tests(long_step SOURCES long_step_test.cu BASELINES "${CMAKE_BINARY_DIR}/baselines/long_step" GROUP target)
