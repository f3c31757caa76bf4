#define MISTAKES 0

__device__ float scaled(float x) {
  return MISTAKES ? static_cast<float>(x * 0.3) : x * 0.3f;  // double_precision
}

namespace {

__global__ void namesake(float* out) { *out = 2; }

}  // namespace

void launch_right() { namesake<<<1, 1>>>(nullptr); }
