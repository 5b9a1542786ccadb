// Each kernel races if RACY is 1, and is mended if it is 0. `in` is random, and `out` starts as zeros.
#include <hip/hip_runtime.h>
#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#define ITEMS (gridDim.x * blockDim.x)

// Every wave meets every other in a few words.
KERNEL(histogram) {
  unsigned *bin = &out[in[ITEM] & 255];
  if (RACY) *bin += 1;
  else atomicAdd(bin, 1);
}

// Every word is read by one group and written by another.
KERNEL(in_place) {
  const unsigned *from = RACY ? out : in;
  out[ITEM] = from[(ITEM + ITEMS / 2) % ITEMS] + in[ITEM];
}

// Every word is stored twice with one value, which is no race. Only two accesses race.
KERNEL(one_among_many) {
  out[ITEM] = 1;
  out[ITEM ^ 256] = 1;
  bool writesLast = blockIdx.x == gridDim.x - 1 || (RACY && blockIdx.x == gridDim.x / 2);
  if (threadIdx.x == 0 && writesLast) out[ITEMS] = blockIdx.x;
}

// A tile is overwritten while other waves still read it.
KERNEL(tiles) {
  __shared__ unsigned tile[256];
  unsigned sum = 0;
  for (unsigned step = 0; step < 4; step++) {
    tile[threadIdx.x] = in[ITEM] + step;
    __syncthreads();
    for (unsigned k = 0; k < 8; k++) sum += tile[(threadIdx.x + 33 * k) & 255] * k;
    if (!RACY) __syncthreads();
  }
  out[ITEM] = sum;
}

// The last group sums a word from each of the others, with no fence.
KERNEL(last_group) {
  __shared__ unsigned sum;
  __shared__ bool isLast;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[ITEM]);
  __syncthreads();
  if (threadIdx.x == 0) {
    out[2 + blockIdx.x] = sum;
    if (!RACY) __threadfence();
    isLast = atomicAdd(out, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!isLast) return;
  if (!RACY) __threadfence();
  for (unsigned group = threadIdx.x; group < gridDim.x; group += blockDim.x) atomicAdd(&out[1], out[2 + group]);
}
