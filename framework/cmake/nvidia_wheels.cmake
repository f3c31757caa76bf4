# For pip, where no toolkit is installed: the one that NVIDIA's wheels put on Python's path. It has no lib64, and no
# library without a version in its name.
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(*sys.path, sep=';', end='')" OUTPUT_VARIABLE folders)
find_program(CUGATE_WHEELS_NVCC nvcc PATHS ${folders} PATH_SUFFIXES nvidia/cu13/bin NO_DEFAULT_PATH)
if(CUGATE_WHEELS_NVCC)
  cmake_path(SET libraries NORMALIZE "${CUGATE_WHEELS_NVCC}/../../lib")
  unset(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUGATE_WHEELS_NVCC}" CACHE FILEPATH "" FORCE)
  set(CMAKE_CUDA_FLAGS_INIT "-L\"${libraries}\"")
  set(CUDA_CUDART "${libraries}/libcudart.so.13" CACHE FILEPATH "")
  set(CUGATE_CUPTI_LIBRARY "${libraries}/libcupti.so.13" CACHE FILEPATH "")
endif()
