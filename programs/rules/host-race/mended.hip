// The host waits for the kernel before it reads the result.
#include <hip/hip_runtime.h>

__global__ void answer(int *result) { *result = 42; }

int main() {
  int *result;
  hipHostMalloc(&result, sizeof(int), 0);
  answer<<<1, 1>>>(result);
  hipDeviceSynchronize();
  return *result != 42;
}
