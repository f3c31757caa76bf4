# cugate and nvbench side by side; see compare.py. Configure with -Dnvbench_DIR=<an installed nvbench's CMake folder>.
find_package(nvbench REQUIRED)

add_library(benchmark_workloads STATIC workloads.cu)
_cugate_own_target(benchmark_workloads)
target_link_libraries(benchmark_workloads PUBLIC perf_kernels)

add_executable(under_cugate under_cugate.cu)
_cugate_own_target(under_cugate)
target_link_libraries(under_cugate PRIVATE benchmark_workloads)

add_executable(under_nvbench under_nvbench.cu)
target_link_libraries(under_nvbench PRIVATE benchmark_workloads nvbench::main)
