// The host reads the result without waiting for the kernel.
#include <hip/hip_runtime.h>

__global__ void answer(int *result) { *result = 42; }

int main() {
  int *result;
  hipHostMalloc(&result, sizeof(int), 0);
  answer<<<1, 1>>>(result);
  return *result != 42; // host-race
}
