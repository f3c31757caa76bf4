#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include <cugate/error.hpp>

namespace cugate {

class cuda_error : public error {
 public:
  cuda_error(cudaError_t code, const std::string& message) : error(message), code_(code) {}
  cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

namespace detail {

[[noreturn]] void throw_cuda_error(cudaError_t code, const char* call, const char* file, int line);

inline void check_cuda(cudaError_t code, const char* call, const char* file, int line) {
  if (code != cudaSuccess) throw_cuda_error(code, call, file, line);
}

}  // namespace detail
}  // namespace cugate

/// Throws a cugate::cuda_error that names the call, the file and the line.
#define CUGATE_CUDA_CALL(...) ::cugate::detail::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
