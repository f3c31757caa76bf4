# The oldest that cugate supports, so that the package runs wherever it can.
cxx_compiler: [gxx]
cxx_compiler_version: ["10"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: ["12.9"]
