if(NOT TARGET GTest::gtest)
  find_package(GTest 1.12 REQUIRED)
endif()

set(baselines "${PROJECT_SOURCE_DIR}/baselines")

cugate_add_perf_tests(host_perf HOST SOURCES host_test.cpp BASELINES "${baselines}")
_cugate_own_target(host_perf)

if(NOT CUGATE_CUDA)
  return()
endif()

# Stands for a user's library. The side-by-side benchmark runs the same kernels under nvbench.
add_library(perf_kernels STATIC kernels/kernels.cu)
_cugate_own_target(perf_kernels)
target_link_libraries(perf_kernels PUBLIC cugate::cuda)
target_include_directories(perf_kernels PUBLIC .)
target_compile_options(perf_kernels PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-lineinfo>)
cugate_add_kernel_checks(perf_kernels BASELINES "${baselines}")

function(add_gpu_perf_tests target)
  cugate_add_perf_tests(${target} SOURCES ${ARGN} BASELINES "${baselines}")
  _cugate_own_target(${target})
  target_link_libraries(${target} PRIVATE perf_kernels)
endfunction()

add_gpu_perf_tests(reference_perf reference_test.cu GROUP target)
add_gpu_perf_tests(library_perf library_test.cu)
add_gpu_perf_tests(transfer_perf matmul_strategies_test.cu two_streams_test.cu GROUP target)

# A target of its own, since loading cuBLAS slows the start of every test in an executable.
find_file(CUGATE_CUBLAS_HEADER cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(TARGET CUDA::cublas AND CUGATE_CUBLAS_HEADER)
  add_gpu_perf_tests(gemm_perf gemm_test.cu)
  target_link_libraries(gemm_perf PRIVATE CUDA::cublas)
endif()

add_subdirectory(../docs/examples manual)

if(nvbench_DIR)
  add_subdirectory(benchmark)
endif()
