// Nothing makes the second stream wait for the first. On a card it mostly starts late enough.
#include <hip/hip_runtime.h>

__global__ void produce(int *values) { values[threadIdx.x] = 1; }

__global__ void consume(int *values) {
  values[64 + threadIdx.x] = values[threadIdx.x]; // stream-race
}

int main() {
  int *values;
  hipStream_t first, second;
  hipMalloc(&values, 128 * sizeof(int));
  hipStreamCreate(&first);
  hipStreamCreate(&second);
  produce<<<1, 64, 0, first>>>(values);
  consume<<<1, 64, 0, second>>>(values);
  return hipDeviceSynchronize();
}
