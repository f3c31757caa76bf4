// decay.cu
__global__ void decay_kernel(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float value = in[i];
  for (int step = 0; step < 200; ++step) {
    value = value * 0.99f + 0.01f;
  }
  out[i] = value;
}

void decay(const float* in, float* out, int count, cudaStream_t stream) {
  decay_kernel<<<(count + 255) / 256, 256, 0, stream>>>(in, out, count);
}
