# A project with its own GoogleTest, JSON library, CCCL and main(), which takes in cugate in the way that WAY names.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)
enable_testing()

set(BUILD_GMOCK OFF)
set(INSTALL_GTEST OFF)
add_subdirectory("${GOOGLETEST}" googletest SYSTEM)
target_compile_options(gtest PRIVATE -O0)

add_library(own_json INTERFACE)
add_library(nlohmann_json::nlohmann_json ALIAS own_json)
target_include_directories(own_json SYSTEM INTERFACE "${OWN_JSON}")

if(WITH_CUDA)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  find_package(CCCL REQUIRED CONFIG HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
  set_property(TARGET CCCL::CCCL APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS PARENTS_CCCL)
endif()

if(WAY STREQUAL "find_package")
  find_package(cugate ${VERSION} REQUIRED)
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(cugate GIT_REPOSITORY "${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(cugate)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${FROM}" cugate)
endif()

add_executable(app app.cpp)
add_test(NAME app COMMAND app)
install(TARGETS app)
if(NOT WAY)
  return()
endif()

cugate_add_perf_tests(host_perf HOST SOURCES host_test.cpp BASELINES "${CMAKE_BINARY_DIR}/baselines")
target_link_libraries(host_perf PRIVATE own_json)
target_compile_options(host_perf PRIVATE -Og)

add_executable(no_test no_test.cpp)
target_link_libraries(no_test PRIVATE cugate::host)

if(WITH_CUDA OR WITH_GPU_TEST)
  cugate_add_perf_tests(gpu_perf SOURCES gpu_test.cu BASELINES "${CMAKE_BINARY_DIR}/baselines")
endif()

file(GENERATE OUTPUT "tool-$<CONFIG>.txt" CONTENT "$<TARGET_FILE:cugate::tool>")
