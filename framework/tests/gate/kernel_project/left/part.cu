__device__ float scaled(float x);

namespace {

__global__ void namesake(float* out) { *out = scaled(*out); }

}  // namespace

void launch_left() { namesake<<<1, 1>>>(nullptr); }
