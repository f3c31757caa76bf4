# A project that had unit tests before it had perf tests.
cmake_minimum_required(VERSION 3.25)
project(units LANGUAGES CXX)

find_package(GTest REQUIRED)
find_package(cugate 1 REQUIRED)
include(GoogleTest)
enable_testing()

add_library(cases OBJECT cases.cpp)
target_link_libraries(cases PRIVATE cugate::host GTest::gtest)

add_executable(units $<TARGET_OBJECTS:cases>)
target_link_libraries(units GTest::gtest_main)
cugate_discover_perf_tests(units HOST BASELINES baselines FILTER "Speed.*-*.Forgotten")
gtest_discover_tests(units)

add_library(pretend_gpu STATIC "${CUGATE_TESTS}/gate/project/pretend_gpu.cpp")
target_include_directories(pretend_gpu PRIVATE "${CUGATE_TESTS}/../src")
target_link_libraries(pretend_gpu PUBLIC cugate::host)
add_library(cugate::cuda ALIAS pretend_gpu)

add_subdirectory(own)
cugate_discover_perf_tests(own_main BASELINES baselines FILTER "Speed.Sum" GROUP target)
