/* Stands in for ROCm's device library where that is not installed: OpenCL's work-item functions, barriers and integer
   atomics. Sizes come from the dispatch packet, which every version of the code object has. */
#ifndef WAVESAN_OPENCL_H
#define WAVESAN_OPENCL_H

#define WAVESAN_BUILTIN static inline __attribute__((overloadable, always_inline, nodebug))
#define WAVESAN_PACKET(type, offset) ((__constant type *)((__constant char *)__builtin_amdgcn_dispatch_ptr() + offset))
#define WAVESAN_AXIS(builtin, d) (d == 0 ? builtin##_x() : d == 1 ? builtin##_y() : d == 2 ? builtin##_z() : 0)

WAVESAN_BUILTIN uint get_work_dim(void) { return WAVESAN_PACKET(ushort, 2)[0] & 3; }
WAVESAN_BUILTIN size_t get_local_id(uint d) { return WAVESAN_AXIS(__builtin_amdgcn_workitem_id, d); }
WAVESAN_BUILTIN size_t get_group_id(uint d) { return WAVESAN_AXIS(__builtin_amdgcn_workgroup_id, d); }
WAVESAN_BUILTIN size_t get_global_offset(uint d) { return 0; }
WAVESAN_BUILTIN size_t get_global_size(uint d) { return d < 3 ? WAVESAN_PACKET(uint, 12)[d] : 1; }
WAVESAN_BUILTIN size_t get_enqueued_local_size(uint d) { return d < 3 ? WAVESAN_PACKET(ushort, 4)[d] : 1; }

WAVESAN_BUILTIN size_t get_global_id(uint d) {
  return get_group_id(d) * get_enqueued_local_size(d) + get_local_id(d);
}

WAVESAN_BUILTIN size_t get_num_groups(uint d) {
  return ((uint)get_global_size(d) - 1) / (uint)get_enqueued_local_size(d) + 1;
}

/* The last group may be partial. */
WAVESAN_BUILTIN size_t get_local_size(uint d) {
  size_t left = get_global_size(d) - get_group_id(d) * get_enqueued_local_size(d);
  return left < get_enqueued_local_size(d) ? left : get_enqueued_local_size(d);
}

WAVESAN_BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

WAVESAN_BUILTIN size_t get_global_linear_id(void) {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}

WAVESAN_BUILTIN void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }

WAVESAN_BUILTIN void barrier(cl_mem_fence_flags flags) {
  if (flags) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (flags) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

WAVESAN_BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

#define WAVESAN_ATOMIC(name, operation, space, type)                                \
  WAVESAN_BUILTIN type name(volatile space type *p, type value) {                   \
    return __scoped_atomic_##operation(p, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); \
  }

#define WAVESAN_ATOMICS(prefix, space, type)                                                   \
  WAVESAN_ATOMIC(prefix##add, fetch_add, space, type)                                          \
  WAVESAN_ATOMIC(prefix##sub, fetch_sub, space, type)                                          \
  WAVESAN_ATOMIC(prefix##min, fetch_min, space, type)                                          \
  WAVESAN_ATOMIC(prefix##max, fetch_max, space, type)                                          \
  WAVESAN_ATOMIC(prefix##and, fetch_and, space, type)                                          \
  WAVESAN_ATOMIC(prefix##or, fetch_or, space, type)                                            \
  WAVESAN_ATOMIC(prefix##xor, fetch_xor, space, type)                                          \
  WAVESAN_ATOMIC(prefix##xchg, exchange_n, space, type)                                        \
  WAVESAN_BUILTIN type prefix##inc(volatile space type *p) { return prefix##add(p, (type)1); } \
  WAVESAN_BUILTIN type prefix##dec(volatile space type *p) { return prefix##sub(p, (type)1); } \
  WAVESAN_BUILTIN type prefix##cmpxchg(volatile space type *p, type seen, type value) {        \
    __scoped_atomic_compare_exchange_n(p, &seen, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
                                       __MEMORY_SCOPE_DEVICE);                                 \
    return seen;                                                                               \
  }

#define WAVESAN_ATOMICS_IN(space)       \
  WAVESAN_ATOMICS(atomic_, space, int)  \
  WAVESAN_ATOMICS(atomic_, space, uint) \
  WAVESAN_ATOMICS(atom_, space, int)    \
  WAVESAN_ATOMICS(atom_, space, uint)   \
  WAVESAN_ATOMICS(atom_, space, long)   \
  WAVESAN_ATOMICS(atom_, space, ulong)

WAVESAN_ATOMICS_IN(__global)
WAVESAN_ATOMICS_IN(__local)

#define WAVESAN_LIBRARY static inline __attribute__((always_inline, nodebug))
#define WAVESAN_CONSTANT __constant
#include "printf-alloc.h"

/* LLVM adds the calls of __printf_alloc later, so only this call, which never runs, makes clang emit it. */
WAVESAN_BUILTIN void wavesan_mention_alloc(bool calls) {
  if (calls) __printf_alloc(0);
}

#define printf(...) (wavesan_mention_alloc(false), printf(__VA_ARGS__))

#endif
