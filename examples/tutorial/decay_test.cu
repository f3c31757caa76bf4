// decay_test.cu
#include <cugate/cugate.cuh>

void decay(const float* in, float* out, int count, cudaStream_t stream);

TEST(Decay, SixteenMillionFloats) {
  const int count = 1 << 24;
  const auto in = cugate::constant_vector(count, 0.0f);
  auto out = in;

  const auto body = [&](cugate::launch& on) { decay(cugate::raw(in), cugate::raw(out), count, on.stream()); };
  EXPECT_NO_REGRESSION(cugate::cold(cugate::workload(body).elements(count)));

  EXPECT_NEAR(out[0], 0.866f, 0.001f);
}
