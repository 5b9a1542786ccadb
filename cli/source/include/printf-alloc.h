/* What LLVM calls for buffered printf, in OpenCL and in HIP. */
#pragma once

#define WAVESAN_GLOBAL __attribute__((address_space(1)))

/* Offsets among the hidden arguments. Before version 5 of the code object, both kinds of printf share one. */
#if defined(WAVESAN_CODE_OBJECT_VERSION) ? WAVESAN_CODE_OBJECT_VERSION < 5 : __clang_major__ < 18
#define WAVESAN_PRINTF_BUFFER 24
#define WAVESAN_HOSTCALL_BUFFER 24
#else
#define WAVESAN_PRINTF_BUFFER 72
#define WAVESAN_HOSTCALL_BUFFER 80
#endif

#define WAVESAN_HIDDEN_POINTER(offset) \
  ((WAVESAN_CONSTANT unsigned long *)__builtin_amdgcn_implicitarg_ptr())[offset / 8]

/* The buffer starts with the bytes that are used and the bytes that there are. */
WAVESAN_LIBRARY WAVESAN_GLOBAL char *__printf_alloc(unsigned bytes) {
  WAVESAN_GLOBAL unsigned *buffer = (WAVESAN_GLOBAL unsigned *)WAVESAN_HIDDEN_POINTER(WAVESAN_PRINTF_BUFFER);
  unsigned used = __scoped_atomic_fetch_add(buffer, bytes, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  return used + bytes > buffer[1] ? 0 : (WAVESAN_GLOBAL char *)(buffer + 2) + used;
}
