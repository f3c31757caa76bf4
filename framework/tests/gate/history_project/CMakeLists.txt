# A project whose commits are cheap to build: they change time.cpp, which is a shared library of its own.
cmake_minimum_required(VERSION 3.25)
project(history LANGUAGES CXX)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

find_package(cugate 1 REQUIRED)

set(CHOSEN 0 CACHE STRING "Microseconds that the user adds")
set(GENERATED "${CMAKE_BINARY_DIR}/generated" CACHE PATH "Where settings.hpp goes")
set(TERMS "")
include(more OPTIONAL)
list(JOIN TERMS " + " terms)
file(CONFIGURE OUTPUT "${GENERATED}/settings.hpp" CONTENT "constexpr double added_us = ${CHOSEN} + ${terms} + 0;\n")

add_library(time SHARED time.cpp)
target_include_directories(time PRIVATE "${GENERATED}")

if(NOT EXISTS "${PROJECT_SOURCE_DIR}/no_perf_tests")
  cugate_add_perf_tests(perf HOST SOURCES "${TEST_OBJECT}" BASELINES baselines)
  target_link_libraries(perf PRIVATE time)
endif()
