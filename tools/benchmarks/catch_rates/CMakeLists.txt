# A project of its own, built against an installed cugate. catch_rates.py says how to use it.
cmake_minimum_required(VERSION 3.25)
project(catch_rates LANGUAGES CXX CUDA)
find_package(cugate 1 REQUIRED)
cugate_add_perf_tests(catch_rates SOURCES bodies.cu BASELINES "${CMAKE_BINARY_DIR}/baselines")
target_compile_options(catch_rates PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
