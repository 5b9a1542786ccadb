// What a test program needs beside wavesan's own hip_runtime.h. The values are those of HIP's headers.
#pragma once

extern "C" {
int printf(const char *, ...);
void exit(int);
int __hipPushCallConfiguration(dim3 groups, dim3 groupSize, size_t lds = 0, void *stream = nullptr);
int hipLaunchKernel(const void *kernel, dim3 groups, dim3 groupSize, void **args, size_t lds, void *stream);
}

typedef void *hipStream_t, *hipEvent_t;

enum { hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice, hipMemcpyDefault };

inline dim3 line(unsigned count) { return {count, 1, 1}; }

inline void expectEqual(long long actual, long long expected, const char *text, int line) {
  if (actual == expected) return;
  printf("line %d: %s is %lld, not %lld\n", line, text, actual, expected);
  exit(9);
}

#define EXPECT(actual, expected) expectEqual((long long)(actual), (long long)(expected), #actual, __LINE__)
#define OK(call) EXPECT(call, 0)
