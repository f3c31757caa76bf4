# CMakeLists.txt
cmake_minimum_required(VERSION 3.25)
project(tutorial LANGUAGES CXX CUDA)

add_library(decay decay.cu)
target_compile_options(decay PRIVATE -lineinfo)  # lets a failure name its line

find_package(cugate 1 REQUIRED)
cugate_add_perf_tests(decay_perf SOURCES decay_test.cu BASELINES baselines)
target_link_libraries(decay_perf PRIVATE decay)
cugate_add_kernel_checks(decay BASELINES baselines)
