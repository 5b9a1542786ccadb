// The block is freed before its last launch. On a card it mostly keeps its contents.
#include <hip/hip_runtime.h>

__global__ void fill(int *values) {
  values[threadIdx.x] = 1; // use-after-free
}

int main() {
  int *values;
  hipMalloc(&values, 64 * sizeof(int));
  hipFree(values);
  fill<<<1, 64>>>(values);
  return hipDeviceSynchronize();
}
