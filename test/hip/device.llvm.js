// Numbers, offsets and status codes are those of HIP's headers and source. Targets' figures are from LLVM's AMDGPUUsage.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import { scratchDirectory } from "../cli/support.js";
import { assertClean, buildProgram, exec } from "./support.js";

const HELPERS = `
extern "C" int strcmp(const char *, const char *);
extern "C" int atoi(const char *);
template <class T> T at(const char *bytes, int offset) { return *(const T *)(bytes + offset); }
`;
const run = (source, options) => assertClean(exec(buildProgram(HELPERS + source, options)));

const PROPERTIES = `${HELPERS}
int main(int, char **args) {
  alignas(8) char old[792 + 1], now[1472 + 1];
  old[792] = now[1472] = 77;
  OK(hipGetDeviceProperties(old, 0));
  OK(hipGetDevicePropertiesR0600(now, 0));
  EXPECT(old[792] + now[1472], 2 * 77);
  OK(strcmp(old + 396, args[1]) | strcmp(now + 1160, args[1]));
  // The offsets in both layouts, the attribute, and the value: wave size, LDS, largest group, major and minor.
  const int rows[][4] = {{276, 308, 87, atoi(args[2])}, {264, 296, 74, atoi(args[3])}, {280, 320, 56, 1024},
                         {328, 360, 23, atoi(args[4])}, {332, 364, 61, atoi(args[5])}};
  int value;
  for (auto [inOld, inNew, attribute, expected] : rows) {
    OK(hipDeviceGetAttribute(&value, attribute, 0));
    EXPECT(value, expected);
    EXPECT(at<int>(old, inOld), expected);
    EXPECT(at<int>(now, inNew), expected);
  }
  EXPECT(hipDeviceGetAttribute(&value, 9999, 0), 1);
  EXPECT(hipDeviceGetAttribute(&value, 87, 1), 101);
  EXPECT(hipGetDevicePropertiesR0600(now, 1), 101);
  EXPECT(hipGetDevicePropertiesR0600(nullptr, 0), 1);
}`;

test("properties and attributes are the target's", () => {
  const program = buildProgram(PROPERTIES);
  const TARGETS = {
    gfx90a: "gfx90a:xnack- 64 65536 9 0",
    gfx950: "gfx950:xnack- 64 163840 9 5",
    gfx1030: "gfx1030 32 65536 10 3",
  };
  for (const [target, figures] of Object.entries(TARGETS))
    assertClean(exec([program, ...figures.split(" ")], ["--target", target]));
});

test("all of the device's memory can be allocated and used", () =>
  run(`
__global__ void mark(char *last) { *last = 5; }
int main() {
  size_t total;
  char *block, last;
  OK(hipDeviceTotalMem(&total, 0));
  OK(hipMalloc(&block, total));
  mark<<<line(1), line(1)>>>(block + total - 1);
  OK(hipMemcpy(&last, block + total - 1, 1UL, hipMemcpyDeviceToHost));
  EXPECT(last, 5);
}`));

const OCCUPANCY = `${HELPERS}
__global__ void small() {}
__global__ void manyRegisters() { asm volatile("" ::: "v199"); }
__global__ __attribute__((amdgpu_flat_work_group_size(1, 128))) void withLds(int *out) {
  __shared__ int tile[5000];
  ((volatile int *)tile)[threadIdx.x] = 1;
}
int groupsOf(const void *kernel, int size, size_t lds) {
  int groups;
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, kernel, size, lds));
  return groups;
}
int main(int, char **args) {
  EXPECT(groupsOf((void *)small, 256, 0), 8);
  EXPECT(groupsOf((void *)small, 256, 30000), 2);
  EXPECT(groupsOf((void *)small, 256, 65537), 0);
  EXPECT(groupsOf((void *)small, 1025, 0), 0);
  EXPECT(groupsOf((void *)withLds, 64, 0), 3);
  EXPECT(groupsOf((void *)manyRegisters, 65, 0), atoi(args[1]));
  int groups, size, units;
  OK(hipDeviceGetAttribute(&units, 63, 0));
  EXPECT(units * groupsOf((void *)small, 1, 0) <= 1024, true);
  OK(hipOccupancyMaxPotentialBlockSize(&groups, &size, small, 0UL, 0));
  EXPECT(size, 1024);
  EXPECT(groups, 2 * units);
  OK(hipOccupancyMaxPotentialBlockSize(&groups, &size, withLds, 0UL, 0));
  EXPECT(size, 128);
  EXPECT(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, small, 0, 0UL), 1);
  EXPECT(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, atoi, 64, 0UL), 98);

  alignas(8) char attributes[56];
  OK(hipFuncGetAttributes(attributes, withLds));
  EXPECT(at<int>(attributes, 24), 65536 - 20000);
  EXPECT(at<int>(attributes, 28), 128);
  EXPECT(at<size_t>(attributes, 48), 20000);
  EXPECT(hipFuncSetAttribute(withLds, 8, 65536), 1);
  void *function;
  OK(hipGetFuncBySymbol(&function, manyRegisters));
  OK(hipFuncGetAttribute(&size, 4, function));
  EXPECT(size, 200);
}`;

// 200 VGPRs leave room for 2 waves on each of gfx942's 4 SIMDs, and for 7 on each of the 4 in a WGP of gfx1100.
test("occupancy follows registers and LDS, and a kernel tells its own", () => {
  const program = buildProgram(OCCUPANCY, { targets: ["gfx942", "gfx1100"] });
  assertClean(exec([program, `${8 / 2}`]));
  assertClean(exec([program, `${Math.floor(28 / 3)}`], ["--target", "gfx1100"]));
});

test("errors, names and entry points", () =>
  run(
    `
extern "C" const char *hipGetErrorName(int);
extern "C" const char *hipGetErrorString(int);
extern "C" const char *hipKernelNameRefByPtr(void (*)(), void *);
__global__ void kernel() {}
int main() {
  OK(strcmp(hipGetErrorName(0), "hipSuccess") | strcmp(hipGetErrorName(214), "hipErrorECCNotCorrectable"));
  OK(strcmp(hipGetErrorString(1), "invalid argument") | strcmp(hipGetErrorString(12345), "unknown error"));
  OK(strcmp(hipKernelNameRefByPtr(kernel, nullptr), "_Z6kernelv"));
  EXPECT(hipKernelNameRefByPtr(nullptr, nullptr), 0);
  int version, found;
  EXPECT(hipSetDevice(1), 101);
  OK(hipRuntimeGetVersion(&version));
  EXPECT(version / 10000000, 7);
  EXPECT(hipPeekAtLastError(), 101);
  OK(hipExtGetLastError());

  int (*getProperties)(void *, int);
  alignas(8) char properties[1472];
  OK(hipGetProcAddress("hipGetDeviceProperties", &getProperties, 600, 0UL, &found));
  OK(getProperties(properties, 0) | strcmp(properties + 1160, "gfx942:xnack-"));
  OK(hipGetProcAddress("hipGetDeviceProperties", &getProperties, 507, 0UL, &found));
  OK(getProperties(properties, 0) | strcmp(properties + 396, "gfx942:xnack-"));
  EXPECT(hipGetDriverEntryPoint("hipNothing", &getProperties, 0UL, &found), 1);
  EXPECT(found, 1);
}`,
    { hip: 7 },
  ));

test("contexts, peers, limits and a reset", () =>
  run(`
int main() {
  void *context, *popped, *block, *stream;
  EXPECT(hipCtxPopCurrent(&popped), 201);
  OK(hipCtxCreate(&context, 0, 0));
  OK(hipCtxPopCurrent(&popped));
  EXPECT(popped, context);
  EXPECT(hipCtxPushCurrent(nullptr), 201);
  EXPECT(hipDeviceEnablePeerAccess(0, 0), 101);

  size_t bytes;
  OK(hipDeviceSetLimit(0, 1000UL));
  OK(hipDeviceGetLimit(&bytes, 0));
  EXPECT(bytes, 1008);
  EXPECT(hipDeviceSetLimit(0, 1UL << 17), 1);
  EXPECT(hipDeviceGetLimit(&bytes, 1), 215);
  EXPECT(hipSetDeviceFlags(3), 1);

  char address[13];
  int device = -1;
  EXPECT(hipDeviceGetPCIBusId(address, 12, 0), 1);
  OK(hipDeviceGetPCIBusId(address, 13, 0));
  OK(hipDeviceGetByPCIBusId(&device, address) | device);

  OK(hipStreamCreate(&stream));
  OK(hipMalloc(&block, 64UL));
  OK(hipDeviceReset());
  int isActive;
  OK(hipDevicePrimaryCtxGetState(0, nullptr, &isActive) | isActive);
  EXPECT(hipStreamDestroy(stream), 709);
}`));

test("a module is loaded from a file, and refuses what it lacks", () => {
  const path = join(process.cwd(), "programs/kernels/block-sum-gfx942.hsaco");
  const source = `
int main(int, char **args) {
  void *module, *function, *owner;
  int count;
  EXPECT(hipModuleLoad(&module, "no such file"), 301);
  OK(hipModuleLoad(&module, args[1]));
  OK(hipModuleGetFunctionCount(&count, module));
  EXPECT(count, 1);
  OK(hipLibraryEnumerateKernels(&function, 1, module));
  OK(hipKernelGetLibrary(&owner, function));
  EXPECT(owner, module);
  EXPECT(hipModuleGetFunction(&function, module, ""), 1);
  EXPECT(hipModuleGetFunction(&function, module, "absent"), 500);
  EXPECT(hipModuleGetFunction(&function, nullptr, "absent"), 400);
  OK(hipModuleUnload(module));
  EXPECT(hipModuleUnload(module), 500);
}`;
  assertClean(exec([buildProgram(source, { hip: 7 }), path]));
});

// As the real one does, it opens libamdhip64 to learn the processor.
const FAKE_HIPRTC = `
#include <dlfcn.h>
#include <string.h>
const char *hiprtcGetErrorString(int status) { return status == 6 ? "six" : "other"; }
int hiprtcLinkAddData(long a, long b, long c, long d, long e, long f, long g, long h) { return a - b + c - d + e - f + g * h; }
int hiprtcGetCode(void *program, char *code) {
  char properties[1472];
  int (*get)(void *, int) = dlsym(dlopen("libamdhip64.so", RTLD_NOW), "hipGetDevicePropertiesR0600");
  int status = get(properties, 0);
  strcpy(code, properties + 1160);
  return status;
}`;

const USES_HIPRTC = `${HELPERS}
extern "C" const char *hiprtcGetErrorString(int);
int main(int count, char **) {
  char code[256];
  OK(strcmp(hiprtcGetErrorString(6), "six"));
  EXPECT(hiprtcLinkAddData(1L, 2L, 3L, 4L, 5L, 6L, 7L, -8L), -59);
  OK(hiprtcGetCode(nullptr, code) | strcmp(code, "gfx942:xnack-"));
  if (count > 1) hiprtcVersion(&count, &count);
}`;

test("hiprtc's calls go to the real library, and end the run where that cannot take them", () => {
  const [program, cwd] = [buildProgram(USES_HIPRTC), scratchDirectory()];
  writeFileSync(join(cwd, "fake.c"), FAKE_HIPRTC);
  execFileSync("clang-22", ["-shared", "-fPIC", "fake.c", "-ldl", "-o", "libhiprtc.so.6"], { cwd });
  const withLibrary = { env: { ...process.env, LD_LIBRARY_PATH: cwd } };
  assertClean(exec(program, [], withLibrary));

  const lacking = exec([program, "more"], [], withLibrary);
  assert.equal(lacking.status, 3);
  assert.match(lacking.report.error, /hiprtcVersion, which this system's libhiprtc does not have/);
  if (existsSync("/opt/rocm/lib/libhiprtc.so")) return;
  const missing = exec(program);
  assert.equal(missing.status, 3);
  assert.match(missing.report.error, /libhiprtc\.so\.6.*LD_LIBRARY_PATH/);
});

test.run();
