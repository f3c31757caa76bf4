// The tests turn on MISTAKES or EDITS, and find a line by the name of the cause in its comment.
#define MISTAKES 0
#define EDITS 0

#if EDITS
__device__ float moves_the_next_variable[4];
__global__ void added(float* out) { *out = moves_the_next_variable[1] * 0.3; }  // new kernel
#else
__global__ void deleted(float* out) { *out = 1; }
#endif

__device__ float total;

namespace {

__global__ void untouched(const float* in) { atomicAdd(&total, in[threadIdx.x]); }

}  // namespace

void launch() { untouched<<<1, 1>>>(nullptr); }

// sinf has a double-precision instruction of its own.
#if EDITS
#define edited edited_v2
#endif
__global__ void edited(float* out) { *out = EDITS ? sinf(*out) : *out + 1; }

__global__ void damp(float* out) {
  float x = out[threadIdx.x];
  x = MISTAKES ? static_cast<float>(x * 0.999) : x * 0.999f;  // double_precision
  out[threadIdx.x] = x;
}

__global__ void __launch_bounds__(1024, MISTAKES ? 2 : 1) mix(float* data, int steps) {
  float state[40];
#pragma unroll
  for (int k = 0; k < 40; ++k) state[k] = data[k * 1024 + threadIdx.x];
  for (int i = 0; i < steps; ++i) {
#pragma unroll
    for (int k = 0; k < 40; ++k) state[k] = state[k] * 0.5f + state[(k + 7) % 40] * 0.25f;  // spills
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 40; ++k) sum += state[k];
  data[threadIdx.x] = sum;
}

__global__ void lookup(float* data, int index) {
  float table[32];
  constexpr int unrolled = MISTAKES ? 1 : 32;
#pragma unroll unrolled
  for (int k = 0; k < 32; ++k) table[k] = data[k];  // local_memory
  data[index] = table[3];
}

__global__ void copy(const float* __restrict__ in, float* __restrict__ out) {
#if MISTAKES
  for (unsigned k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k];  // narrowed_access
#else
  reinterpret_cast<float4*>(out)[threadIdx.x] = reinterpret_cast<const float4*>(in)[threadIdx.x];
#endif
}

__global__ void __launch_bounds__(128) reverse(float* data) {  // occupancy
  __shared__ float staged[MISTAKES ? 12000 : 256];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[127 - threadIdx.x];
}

__global__ void multiply(int* data) {  // tensor_cores
  int x = data[0], y = data[1];
#if MISTAKES
  x *= y;
#else
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(x), "+r"(y)
      : "r"(data[2]), "r"(data[3]));
#endif
  data[0] = x + y;
}
