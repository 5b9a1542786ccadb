// The block is freed after its last launch.
#include <hip/hip_runtime.h>

__global__ void fill(int *values) {
  values[threadIdx.x] = 1;
}

int main() {
  int *values;
  hipMalloc(&values, 64 * sizeof(int));
  fill<<<1, 64>>>(values);
  hipFree(values);
  return hipDeviceSynchronize();
}
