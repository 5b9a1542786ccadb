import assert from "node:assert/strict";
import { test } from "uvu";
import { assertFaults } from "./faults.js";
import { assertClean, buildProgram, exec } from "./support.js";

// Enums are those of hip_runtime_api.h, and status codes those of HIP's hip_mempool.cpp and hip_hmm.cpp.
const SOUND = `
struct Properties { int type, handles, location, device; void *security; size_t maxBytes; char reserved[56]; };
__global__ void put(int *to, int value) { *to = value; }

void pools() {
  void *one, *two, *event, *pool, *usual; int *block, *other, value; size_t bytes;
  OK(hipStreamCreateWithFlags(&one, 1)); OK(hipStreamCreateWithFlags(&two, 1)); OK(hipEventCreate(&event));
  Properties properties = {1, 0, 1, 0, nullptr, 100};
  OK(hipMemPoolCreate(&pool, &properties)); OK(hipDeviceSetMemPool(0, pool));
  OK(hipMallocAsync(&block, 64UL, one));
  EXPECT(hipMallocFromPoolAsync(&other, 64UL, pool, one), 2);
  OK(hipEventRecord(event, one)); OK(hipStreamWaitEvent(two, event, 0));
  put<<<line(1), line(1), 0, two>>>(block, 7);
  OK(hipMemcpyAsync(&value, block, 4UL, hipMemcpyDeviceToHost, two));
  OK(hipMemPoolGetAttribute(pool, 7, &bytes)); EXPECT(bytes, 64);
  put<<<line(1), line(1), 0, two>>>(block, 8);
  OK(hipFreeAsync(block, two)); OK(hipStreamSynchronize(two));
  EXPECT(value, 7);
  OK(hipMemPoolGetAttribute(pool, 7, &bytes)); EXPECT(bytes, 0);
  OK(hipMemPoolGetAttribute(pool, 8, &bytes)); EXPECT(bytes, 64);
  EXPECT(hipMemPoolSetAttribute(pool, 8, &bytes), 1);
  bytes = -1; OK(hipMemPoolSetAttribute(pool, 4, &bytes));
  bytes = 0; OK(hipMemPoolGetAttribute(pool, 4, &bytes)); EXPECT(bytes, -1);
  OK(hipMemPoolDestroy(pool)); OK(hipDeviceGetMemPool(&pool, 0)); OK(hipDeviceGetDefaultMemPool(&usual, 0));
  EXPECT(pool, usual); EXPECT(hipMemPoolDestroy(usual), 1);
}

void advice() {
  char *block; int values[2];
  OK(hipMallocManaged(&block, 8192UL, 1));
  OK(hipMemAdvise(block, 4096UL, 1, 0)); OK(hipMemAdvise(block, 8192UL, 5, 0));
  OK(hipMemPrefetchAsync(block + 4096, 4096UL, -1, nullptr));
  OK(hipMemRangeGetAttribute(values, 4UL, 1, block, 4096UL)); EXPECT(values[0], 1);
  OK(hipMemRangeGetAttribute(values, 4UL, 1, block, 8192UL)); EXPECT(values[0], 0);
  OK(hipMemRangeGetAttribute(values, 8UL, 3, block, 8192UL)); EXPECT(values[0], 0); EXPECT(values[1], -2);
  OK(hipMemRangeGetAttribute(values, 4UL, 4, block + 4096, 1UL)); EXPECT(values[0], -1);
  EXPECT(hipMemPrefetchAsync(block, 8193UL, 0, nullptr), 1);
  EXPECT(hipMemAdvise(block, 1UL, 3, 1), 101);
  OK(hipMalloc(&block, 4UL)); EXPECT(hipMemAdvise(block, 4UL, 1, 0), 1);
}

int main() { pools(); advice(); }`;

test("pools and advice keep what the program tells them", () => assertClean(exec(buildProgram(SOUND))));

const FAULTY = `
__global__ void early(int *to) { *to = 1; } // before the allocation
__global__ void late(int *to) { *to = 1; } // after the free
__global__ void put(int *to) { *to = 1; }
__global__ void pick(int *from) { if (from[0]) from[1] = 1; } // unset
int main() {
  void *one, *two; int *a, *b;
  OK(hipStreamCreate(&one)); OK(hipStreamCreate(&two));
  OK(hipMallocAsync(&a, 8UL, one));
  early<<<line(1), line(1), 0, two>>>(a);
  OK(hipMallocAsync(&b, 8UL, one));
  pick<<<line(1), line(1), 0, one>>>(b);
  OK(hipDeviceSynchronize());
  put<<<line(1), line(1), 0, two>>>(b);
  OK(hipFreeAsync(b, one)); // too soon
  late<<<line(1), line(1), 0, one>>>(b);
  EXPECT(hipFreeAsync(b, one), 1); // twice
}`;

test("a use must be ordered between the allocation and the free", () => {
  const { findings } = assertFaults(FAULTY, {
    "// before": "stream-race",
    "// after": "use-after-free",
    "// unset": "uninitialized",
    "// too soon": "stream-race",
    "// twice": "use-after-free",
  });
  assert.ok(findings.some(({ message }) => message.includes("which hipMallocAsync in stream 1 allocates")));
});

test.run();
