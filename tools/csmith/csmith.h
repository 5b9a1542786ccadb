// Stands in for Csmith's runtime, on the host and on the GPU. The checksum is 64-bit FNV-1a over whole values.
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static inline
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <csmith/safe_math.h>

static uint64_t checksum = 0xcbf29ce484222325;

static void add_to_checksum(uint64_t value) {
  checksum = (checksum ^ value) * 0x100000001b3;
  checksum ^= checksum >> 32;
}

static int program_main(void);

#ifdef __AMDGCN__
__attribute__((amdgpu_kernel, visibility("protected"))) void csmith(uint64_t *result) {
  program_main();
  *result = checksum;
}
#else
int main(void) {
  program_main();
  __builtin_printf("%lu", checksum);
}
#endif

#define main program_main
#define transparent_crc(value, name, verbose) add_to_checksum(value)
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(crc, verbose)
#define printf(...) 0
