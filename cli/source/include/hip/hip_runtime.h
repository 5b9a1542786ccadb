// Stands in for ROCm's header where that is not installed: the part of HIP that a small kernel uses. There is no host
// API, and mathematics is through clang's __builtin_ functions.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

// With no debug information of its own, its code counts as the line that calls it.
#define WAVESAN_BUILTIN __device__ inline __attribute__((always_inline, nodebug))

typedef __SIZE_TYPE__ size_t;

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#define WAVESAN_AXES(builtin) (dim3{builtin##_x(), builtin##_y(), builtin##_z()})
#define threadIdx WAVESAN_AXES(__builtin_amdgcn_workitem_id)
#define blockIdx WAVESAN_AXES(__builtin_amdgcn_workgroup_id)
#define blockDim WAVESAN_AXES(__builtin_amdgcn_workgroup_size)
#define gridDim wavesan_grid_dim()
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())

WAVESAN_BUILTIN dim3 wavesan_grid_dim() {
  dim3 items = WAVESAN_AXES(__builtin_amdgcn_grid_size);
  return {items.x / blockDim.x, items.y / blockDim.y, items.z / blockDim.z};
}

WAVESAN_BUILTIN void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
WAVESAN_BUILTIN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

WAVESAN_BUILTIN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define WAVESAN_ATOMIC(name, operation)                                                    \
  template <class T, class V> WAVESAN_BUILTIN T name(T *p, V value) {                      \
    return __hip_atomic_##operation(p, (T)value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }

WAVESAN_ATOMIC(atomicAdd, fetch_add)
WAVESAN_ATOMIC(atomicSub, fetch_sub)
WAVESAN_ATOMIC(atomicMin, fetch_min)
WAVESAN_ATOMIC(atomicMax, fetch_max)
WAVESAN_ATOMIC(atomicAnd, fetch_and)
WAVESAN_ATOMIC(atomicOr, fetch_or)
WAVESAN_ATOMIC(atomicXor, fetch_xor)
WAVESAN_ATOMIC(atomicExch, exchange)

template <class T, class V, class W> WAVESAN_BUILTIN T atomicCAS(T *p, V expected, W value) {
  T seen = expected;
  __hip_atomic_compare_exchange_strong(p, &seen, (T)value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  return seen;
}

#include "hostcalls.h"
