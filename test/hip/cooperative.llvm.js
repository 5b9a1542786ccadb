// Cooperative launches. Status codes and layouts are those of HIP's source and headers.
import assert from "node:assert/strict";
import { test } from "uvu";
import { assertClean, buildProgram, exec } from "./support.js";

/** The barrier is a GWS resource or a counter in the launch's state, as in ROCm's device library. */
const GRID = `
struct GridState { unsigned *shared, grid, grids; unsigned long before, all; unsigned counter, unused, groups; };
__device__ GridState *gridState() { return ((GridState *const *)__builtin_amdgcn_implicitarg_ptr())[11]; }
__device__ void gridSync() {
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
#ifdef __gfx90a__
    __builtin_amdgcn_ds_gws_barrier(gridDim.x - 1, 0);
#else
    GridState *state = gridState();
    unsigned groups = state->groups, before = atomicAdd(&state->counter, 1);
    if ((before & 0xffff) == groups - 1) atomicAdd(&state->counter, 0x10000 - groups);
    else while ((__hip_atomic_load(&state->counter, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) ^ before) < 0x10000) {}
#endif
  }
  __syncthreads();
  __threadfence();
}
enum { sound = 's', noBarrier = 'n', leavesEarly = 'l', plainLaunch = 'p' };
__global__ void mirror(int *from, int *to, int fault) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  from[i] = i;
  if (fault == leavesEarly && blockIdx.x == 1) return;
  if (fault != noBarrier) gridSync();
  to[i] = from[gridDim.x * blockDim.x - 1 - i];
}
extern "C" int hipLaunchCooperativeKernel(const void *, dim3, dim3, void **, unsigned, void *);
`;

const LARGEST_GRID = `${GRID}
int main(int, char **arguments) {
  const int multiprocessorCount = 63, tooLarge = 720;
  int fault = arguments[1][0], units, perUnit, *from, *to;
  OK(hipDeviceGetAttribute(&units, multiprocessorCount, 0));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&perUnit, mirror, 128, 0UL));
  int groups = fault == sound ? units * perUnit : 4, count = 128 * groups;
  OK(hipMalloc(&from, 4UL * count));
  OK(hipHostMalloc(&to, 4UL * count, 0));
  OK(hipMemset(from, 0, 4UL * count));
  void *args[] = {&from, &to, &fault};
  EXPECT(hipLaunchCooperativeKernel((void *)mirror, line(units * perUnit + 1), line(128), args, 0, nullptr), tooLarge);
  EXPECT(hipLaunchCooperativeKernel((void *)mirror, line(1), line(128), args, 1 << 20, nullptr), tooLarge);
  if (fault == plainLaunch) mirror<<<line(groups), line(128)>>>(from, to, fault);
  else OK(hipLaunchCooperativeKernel((void *)mirror, line(groups), line(128), args, 0, nullptr));
  OK(hipDeviceSynchronize());
  for (int i = 0; i < count; i++) EXPECT(to[i], count - 1 - i);
}`;

const FAULTS = [
  ["gfx90a", "noBarrier", "between-groups"],
  ["gfx90a", "leavesEarly", "blocked-in-grid"],
  ["gfx90a", "plainLaunch", "not-cooperative", /hipLaunchCooperativeKernel/],
  ["gfx942", "leavesEarly", "endless-spin"],
  ["gfx942", "plainLaunch", "outside-buffers", /hipLaunchCooperativeKernel/],
];
const largestGrid = buildProgram(LARGEST_GRID, { targets: ["gfx90a", "gfx942"] });

for (const target of ["gfx90a", "gfx942"]) {
  test(`${target}: the largest grid that occupancy allows passes its barrier`, () =>
    assertClean(exec([largestGrid, "sound"], ["--target", target])));
}

for (const [target, fault, kind, fix] of FAULTS) {
  test(`${target}: ${fault} is reported as ${kind}`, () => {
    const { findings } = exec([largestGrid, fault], ["--target", target]).report;
    assert.deepEqual(
      findings.map(({ kind }) => kind),
      [kind],
    );
    if (fix) assert.match(findings[0].fix, fix);
  });
}

const WAYS_TO_LAUNCH = `${GRID}
__global__ void describe(int *out, int add) {
  GridState *state = gridState();
  if (state) gridSync();
  if (blockIdx.x + threadIdx.x == 0) *out = add + (state ? 1000 * state->groups + 100 * state->grids + state->all : 0);
}
struct Attribute { int id; alignas(8) int value; char rest[60]; };
struct Config { dim3 groups, groupSize; size_t lds; void *stream; Attribute *attributes; unsigned count; };
struct Params { void *kernel; dim3 groups, groupSize; void **args; size_t lds; void *stream; };
struct ModuleParams { void *function; dim3 groups, groupSize; unsigned lds; void *stream; void **args; };
extern "C" int hipConfigureCall(dim3, dim3, size_t, void *);
int *out, add;
int result() { OK(hipDeviceSynchronize()); return *out - add++; }
int main(int, char **arguments) {
  const int invalidValue = 1, missingConfiguration = 52, invalidHandle = 400;
  const int plain = 0, grid = 3000, multiGrid = 3000 + 100 + 3 * 8;
  void *stream, *args[] = {&out, &add};
  OK(hipHostMalloc(&out, 4UL, 0));
  OK(hipStreamCreate(&stream));

  Attribute cooperative = {2, 1};
  Config config = {line(3), line(8), 0, stream, &cooperative, 1};
  OK(hipLaunchKernelExC(&config, describe, args));
  EXPECT(result(), grid);
  config.count = 0;
  OK(hipLaunchKernelExC(&config, describe, args));
  EXPECT(result(), plain);

  Params params = {(void *)describe, line(3), line(8), args, 0, stream};
  OK(hipLaunchCooperativeKernelMultiDevice(&params, 1, 0));
  EXPECT(*out - add, multiGrid);
  OK(hipExtLaunchMultiKernelMultiDevice(&params, 1, 0));
  EXPECT(result(), plain);
  EXPECT(hipLaunchCooperativeKernelMultiDevice(&params, 2, 0), invalidValue);
  EXPECT(hipLaunchCooperativeKernelMultiDevice(&params, 1, 4), invalidValue);
  params.stream = nullptr;
  EXPECT(hipLaunchCooperativeKernelMultiDevice(&params, 1, 0), invalidHandle);

  OK(hipConfigureCall(line(3), line(8), 0, stream));
  OK(hipSetupArgument(&add, 4UL, 8UL));
  OK(hipSetupArgument(&out, 8UL, 0UL));
  OK(hipLaunchByPtr(describe));
  EXPECT(result(), plain);
  EXPECT(hipLaunchByPtr(describe), missingConfiguration);

  void *module, *function;
  OK(hipModuleLoad(&module, arguments[1]));
  OK(hipModuleGetFunction(&function, module, "_Z8describePii"));
  OK(hipModuleLaunchCooperativeKernel(function, 3, 1, 1, 8, 1, 1, 0, stream, args));
  EXPECT(result(), grid);
  config.count = 1;
  OK(hipDrvLaunchKernelEx(&config, function, args, nullptr));
  EXPECT(result(), grid);
  ModuleParams moduleParams = {function, line(3), line(8), 0, stream, args};
  OK(hipModuleLaunchCooperativeKernelMultiDevice(&moduleParams, 1, 3));
  EXPECT(result(), multiGrid);
}`;

test("each way to launch gives a kernel the state of its grid", () => {
  const program = buildProgram(WAYS_TO_LAUNCH, { hip: 7 });
  assertClean(exec([program, `${program}.o`]));
});

test.run();
