#include <cublas_v2.h>

#include <cugate/cugate.cuh>
#include <memory>

#include "matrix_check.cuh"

using cugate::raw;

TEST(Gemm, SinglePrecision) {
  constexpr std::size_t n = 2048;
  const auto a = cugate::random_vector<float>(n * n, 1);
  const auto b = cugate::random_vector<float>(n * n, 2);
  auto c = cugate::constant_vector(n * n, 0.0f);
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);

  const auto gemm =
      cugate::workload([&](cugate::launch& on) {
        const float one = 1;
        const float zero = 0;
        ASSERT_EQ(cublasSetStream(handle, on.stream()), CUBLAS_STATUS_SUCCESS);
        // cuBLAS is column-major, so b * a there is a * b here.
        ASSERT_EQ(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, raw(b), n, raw(a), n, &zero, raw(c), n),
                  CUBLAS_STATUS_SUCCESS);
      }).flops(2 * n * n * n);

  EXPECT_NO_REGRESSION(cugate::measure(gemm));
  EXPECT_TRUE(is_product(raw(a), raw(b), raw(c), n, n));
}
