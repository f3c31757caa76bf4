cmake_minimum_required(VERSION 3.25)
project(kernel_project LANGUAGES CXX CUDA)
find_package(cugate 1 REQUIRED)

add_library(plain STATIC plain.cu)
set_target_properties(plain PROPERTIES CUDA_ARCHITECTURES "75-real;90")
target_compile_options(plain PRIVATE -lineinfo)

# Two files of one name, which cuobjdump would extract to one path.
set(CMAKE_CUDA_ARCHITECTURES 90-real)
add_library(separable STATIC left/part.cu right/part.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON POSITION_INDEPENDENT_CODE ON)
target_compile_options(separable PRIVATE -lineinfo)
add_library(linked SHARED $<TARGET_OBJECTS:separable>)
set_target_properties(linked PROPERTIES LINKER_LANGUAGE CUDA CUDA_SEPARABLE_COMPILATION ON)

add_library(ptx_only STATIC EXCLUDE_FROM_ALL right/part.cu)
set_target_properties(ptx_only PROPERTIES CUDA_ARCHITECTURES 90-virtual)
add_library(debug STATIC EXCLUDE_FROM_ALL right/part.cu)
target_compile_options(debug PRIVATE -G)
add_library(unbuilt STATIC EXCLUDE_FROM_ALL right/part.cu)

foreach(target plain separable linked ptx_only debug unbuilt)
  cugate_add_kernel_checks(${target} BASELINES baselines)
endforeach()
