# A target that a parent project already defines is used as it is. Nothing is downloaded unless the user asks for that.
option(CUGATE_DOWNLOAD_DEPENDENCIES "Download Boost, nlohmann/json, fmt and CLI11, or with MISSING those not found" OFF)

# Only the headers are used, so a download's own build is left out.
function(_cugate_headers target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "URL;SHA256;FOLDER" "PACKAGE")
  list(GET arg_PACKAGE 0 name)
  if(CUGATE_DOWNLOAD_DEPENDENCIES STREQUAL "MISSING" AND NOT TARGET ${target})
    find_package(${arg_PACKAGE} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    return()
  elseif(NOT CUGATE_DOWNLOAD_DEPENDENCIES)
    find_package(${arg_PACKAGE} CONFIG)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "cugate needs ${name}. Install it, or configure with -DCUGATE_DOWNLOAD_DEPENDENCIES=ON")
    endif()
    return()
  endif()
  include(FetchContent)
  string(TOLOWER cugate_${name} name)
  FetchContent_Declare(${name} URL ${arg_URL} URL_HASH SHA256=${arg_SHA256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${${name}_SOURCE_DIR}/${arg_FOLDER}")
endfunction()

find_package(Threads REQUIRED)
_cugate_headers(Boost::headers PACKAGE Boost 1.74 FOLDER .
  URL https://archives.boost.io/release/1.83.0/source/boost_1_83_0.tar.bz2
  SHA256 6478edfe2f3305127cffe8caf73ea0176c53769f4bf1585be237eb30798c3b8e)
_cugate_headers(nlohmann_json::nlohmann_json PACKAGE nlohmann_json 3.10 FOLDER include
  URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
  SHA256 d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)
_cugate_headers(fmt::fmt-header-only PACKAGE fmt 8 FOLDER include
  URL https://github.com/fmtlib/fmt/archive/refs/tags/10.2.1.tar.gz
  SHA256 1250e4cc58bf06ee631567523f48848dc4596133e163f02615c97f78bab6c811)
_cugate_headers(CLI11::CLI11 PACKAGE CLI11 2.1 FOLDER include
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
  SHA256 f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)

if(CUGATE_CUDA)
  if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Without a GPU here, the tests are likely to run on one that is elsewhere, and of any kind.
    execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    if(no_gpu EQUAL 0)
      set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
    else()
      set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "CUDA architectures")
    endif()
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # Only the headers: the library is loaded when first needed, so that a test starts quickly, and starts without it.
  find_path(CUGATE_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include" REQUIRED)
  find_library(CUGATE_CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64" REQUIRED)
  mark_as_advanced(CUGATE_CUPTI_INCLUDE_DIR CUGATE_CUPTI_LIBRARY)
endif()
