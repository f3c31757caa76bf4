cmake_minimum_required(VERSION 3.25)
project(benchmarks LANGUAGES CXX)
find_package(cugate 1 REQUIRED)

if(ONLY_PYTEST)
  cugate_add_benchmark(suite FORMAT pytest COMMAND ${PYTHON} -m pytest suite.py BASELINES baselines HOST)
  return()
endif()

find_package(benchmark REQUIRED)

add_library(driver MODULE pretend_driver.cpp)
set_target_properties(driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

cugate_add_benchmark(google FORMAT google COMMAND planned BASELINES baselines HOST LABELS smoke)
cugate_add_benchmark(nvbench FORMAT nvbench COMMAND ${PYTHON} -S nvbench_stand_in.py BASELINES baselines)
cugate_add_benchmark(script FORMAT samples BASELINES baselines HOST
  COMMAND ${PYTHON} -S samples.py "a;b" "[" "" "two\nlines" $<TARGET_FILE:planned>)

cugate_add_perf_tests(tests HOST SOURCES planned_test.cpp BASELINES baselines GROUP target)

add_executable(planned planned_benchmark.cpp)
target_link_libraries(planned PRIVATE benchmark::benchmark)
