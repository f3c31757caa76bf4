#include <thrust/for_each.h>

#include <cugate/cugate.cuh>

#ifndef PARENTS_CCCL
#error "the parent's own CCCL was not used"
#endif

PERF_TEST(Scale, Floats) {
  auto values = cugate::random_vector<float>(1 << 20);
  const auto negate = [] __device__(float& value) { value = -value; };
  EXPECT_NO_REGRESSION(
      cugate::cold([&](cugate::launch& on) { thrust::for_each(on.policy(), values.begin(), values.end(), negate); }));
}
