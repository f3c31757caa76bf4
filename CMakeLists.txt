cmake_minimum_required(VERSION 3.25...4.1)
project(cugate VERSION 1.2.0 DESCRIPTION "A performance-regression gate for CUDA C++" LANGUAGES CXX)

include(CheckLanguage)
include(GNUInstallDirs)

if(NOT DEFINED CUGATE_CUDA)
  check_language(CUDA)
  if(SKBUILD AND NOT CMAKE_CUDA_COMPILER)
    include(framework/cmake/nvidia_wheels.cmake)
  endif()
  if(CMAKE_CUDA_COMPILER)
    set(cuda_found ON)
  endif()
endif()
option(CUGATE_CUDA "Build the half that needs CUDA; on if a CUDA compiler is found" ${cuda_found})
option(CUGATE_BUILD_TESTS "Build cugate's own tests and perf_tests/; on at the top level" ${PROJECT_IS_TOP_LEVEL})
option(CUGATE_PYTHON "Build the pytest plug-in, which needs nanobind" OFF)
option(CUGATE_WERROR "Make warnings in cugate's own code errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(framework/cmake/dependencies.cmake)
include(framework/cmake/own_targets.cmake)
include(framework/cmake/cugate_functions.cmake)

add_subdirectory(framework)
add_subdirectory(tools/cli)
if(CUGATE_PYTHON)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(framework/cmake/package.cmake)
endif()

if(CUGATE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(framework/tests)
  add_subdirectory(perf_tests)

  # All that `ctest -L perf` needs, without cugate's own tests.
  get_property(perf_targets GLOBAL PROPERTY _cugate_targets)
  add_custom_target(cugate_gate)
  add_dependencies(cugate_gate ${perf_targets})
endif()
