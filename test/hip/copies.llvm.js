import assert from "node:assert/strict";
import { test } from "uvu";
import { assertFaults } from "./faults.js";
import { assertClean, buildProgram, exec } from "./support.js";

// Layouts are those of HIP's driver_types.h, and status codes those of its hip_memory.cpp.
const STRUCTS = `
struct Extent { size_t width, height, depth; };
struct Pitched { char *address; size_t pitch, width, height; };
struct End { void *array; Extent position; Pitched pointer; };
struct Copy3D { End from, to; Extent extent; int kind; };
struct End2D { size_t x, y; int type; void *host, *device, *array; size_t pitch; };
struct Copy2D { End2D from, to; size_t width, height; };
struct DriverCopy3D {
  COUNT x, y, z, level; int type; void *host, *device, *array; COUNT pitch, rows;
  COUNT toX, toY, toZ, toLevel; int toType; void *toHost, *toDevice, *toArray; COUNT toPitch, toRows;
  COUNT width, height, depth;
};
struct Attributes { int type, device; char *onDevice, *onHost; int isManaged; unsigned flags; };
`;

const SOUND = `${STRUCTS}
__device__ int table[4] = {1, 2, 3, 4};
__attribute__((managed)) int shared = 5;
__global__ void add(int *out) { *out = table[2] + shared; }

void linear() {
  char *a, *b; unsigned host[4];
  OK(hipMalloc(&a, 16UL)); OK(hipExtMallocWithFlags(&b, 16UL, 1));
  OK(hipMemsetD32(a, 0x01020304, 4UL));
  OK(hipMemsetD16Async(a + 4, 0xa0b0, 2UL, nullptr));
  OK(hipMemsetD8(a + 8, 0x1ff, 1UL));
  OK(hipMemcpyPeer(b, 0, a, 0, 16UL));
  OK(hipMemcpyDtoH(host, b, 16UL));
  EXPECT(host[0], 0x01020304); EXPECT(host[1], 0xa0b0a0b0); EXPECT(host[2], 0x010203ff);
  EXPECT(hipMemcpyPeer(b, 1, a, 0, 16UL), 101);
  EXPECT(hipMemcpy(b, a, 16UL, 5), 21);
  EXPECT(hipMemset(host, 0, 4UL), 1);
  OK(hipMemcpy(nullptr, nullptr, 0UL, 0));
}

void pitched() {
  char host[2][3][5], back[2][3][5] = {};
  for (int i = 0; i < 30; i++) (&host[0][0][0])[i] = i;
  Pitched device, whole = {&host[0][0][0], 5, 5, 3};
  OK(hipMalloc3D(&device, Extent{5, 3, 2}));
  EXPECT(device.pitch, 256); EXPECT(device.height, 3);
  Copy3D up = {{.pointer = whole}, {.pointer = device}, {5, 3, 2}, hipMemcpyHostToDevice};
  OK(hipMemcpy3D(&up));
  OK(hipMemset3D(device, 77, Extent{1, 2, 2}));
  OK(hipMemset2D(device.address + 4, device.pitch, 88, 1UL, 2UL));
  OK(hipMemcpy2D(back, 5UL, device.address, device.pitch, 5UL, 6UL, hipMemcpyDeviceToHost));
  for (int i = 0; i < 30; i++) EXPECT((&back[0][0][0])[i], i % 5 == 0 && i % 15 < 10 ? 77 : i == 4 || i == 9 ? 88 : i);
  char corner[4];
  Copy3D down = {{nullptr, {2, 1, 1}, device}, {.pointer = {corner, 2, 2, 2}}, {2, 2, 1}, hipMemcpyDefault};
  OK(hipMemcpy3DAsync(&down, nullptr));
  EXPECT(corner[0], 22); EXPECT(corner[3], 28);
  Copy2D flat = {{1, 1, HOST + 1, nullptr, device.address, nullptr, 256}, {0, 0, HOST, corner}, 2, 2};
  OK(hipMemcpyParam2D(&flat));
  EXPECT(corner[0], 6); EXPECT(corner[3], 12);
  DriverCopy3D deep = {3, 2, 0, 0, HOST + 1, 0, device.address, 0, 256, 3, 0, 0, 0, 0, HOST, corner, 0, 0, 2, 1, 2, 1, 2};
  OK(hipDrvMemcpy3D(&deep));
  EXPECT(corner[0], 13); EXPECT(corner[3], 29);
  OK(hipMemsetD2D16(device.address, device.pitch, 0x0102, 2UL, 2UL));
  OK(hipMemcpyDtoH(corner, device.address + device.pitch, 4UL));
  EXPECT(corner[0], 2); EXPECT(corner[1], 1); EXPECT(corner[2], 7);
  EXPECT(hipMemcpy2D(back, 4UL, device.address, device.pitch, 5UL, 6UL, hipMemcpyDeviceToHost), 12);
}

void symbols() {
  int value = 30, *address; size_t bytes;
  OK(hipMemcpyToSymbol(table, &value, 4UL, 8UL, hipMemcpyHostToDevice));
  OK(hipMemcpyToSymbol(&shared, &value, 4UL, 0UL, hipMemcpyHostToDevice));
  OK(hipGetSymbolAddress(&address, table)); OK(hipGetSymbolSize(&bytes, table));
  add<<<line(1), line(1)>>>(address + 1);
  OK(hipMemcpyFromSymbol(&value, table, 4UL, 4UL, hipMemcpyDeviceToHost));
  EXPECT(value, 60); EXPECT(bytes, 16); EXPECT(shared, 30);
  EXPECT(hipGetSymbolSize(&bytes, &value), 13);
  EXPECT(hipMemcpyToSymbol(table, &value, 4UL, 0UL, hipMemcpyDeviceToHost), 21);
}

void pointers() {
  static int own[4];
  char *device, *pinned, *found; size_t bytes, before, after; unsigned flags; Attributes got;
  OK(hipMemGetInfo(&before, &bytes)); OK(hipMalloc(&device, 100UL)); OK(hipMemGetInfo(&after, &bytes));
  EXPECT(before - after, 100);
  OK(hipPointerGetAttributes(&got, device + 3));
  EXPECT(got.type, HOST + 1); EXPECT(got.onDevice, device + 3); EXPECT(got.onHost, 0);
  OK(hipMemGetAddressRange(&found, &bytes, device + 99));
  EXPECT(found, device); EXPECT(bytes, 100);
  EXPECT(hipMemGetAddressRange(&found, &bytes, device + 100), 500);
  OK(hipHostAlloc(&pinned, 8UL, 2)); OK(hipHostGetFlags(&flags, pinned)); OK(hipPointerGetAttributes(&got, pinned));
  EXPECT(flags, 2); EXPECT(got.type, HOST); EXPECT(got.onHost, pinned);
  EXPECT(hipPointerGetAttributes(&got, own), HOST == 0);
  EXPECT(hipPointerGetAttribute(&found, 3, own), 1);
  OK(hipHostRegister(own, sizeof own, 0)); OK(hipPointerGetAttribute(&found, 3, own + 1));
  add<<<line(1), line(1)>>>((int *)found);
  OK(hipHostUnregister(own));
  EXPECT(own[1], 60); EXPECT(hipHostUnregister(own), 713);
}

int main() { linear(); pitched(); symbols(); pointers(); }`;

const VERSIONS = { 5: ["-DCOUNT=unsigned", "-DHOST=0"], 7: ["-DCOUNT=size_t", "-DHOST=1"] };
for (const [hip, flags] of Object.entries(VERSIONS)) {
  test(`copies, sets, symbols and pointers follow HIP ${hip}`, () =>
    assertClean(exec(buildProgram(SOUND, { hip, flags }))));
}

const FAULTY = `
__device__ int table[4], neighbour[4];
__global__ void pick(const int *from, int *to) { if (*from) *to = 1; } // unset
int main() {
  char *a, *b, host[1024]; size_t pitch;
  OK(hipMallocPitch(&a, &pitch, 8UL, 2UL)); OK(hipMalloc(&b, 16UL));
  EXPECT(hipMemcpy2D(host, 8UL, a, pitch, 8UL, 3UL, hipMemcpyDeviceToHost), 1); // a row too many
  EXPECT(hipMemsetD32(b, 0, 5UL), 1); // an element too many
  EXPECT(hipMemcpyToSymbol(table, host, 8UL, 12UL, hipMemcpyHostToDevice), 1); // past the variable
  OK(hipMemset(a, 0, 8UL)); OK(hipMemset(b, 0, 16UL));
  OK(hipMemcpy2D(b, 8UL, a, pitch, 8UL, 2UL, hipMemcpyDeviceToDevice));
  pick<<<line(1), line(1)>>>((int *)b, (int *)a);
  pick<<<line(1), line(1)>>>((int *)b + 2, (int *)a);
  OK(hipFree(b));
  EXPECT(hipMemcpyDtoDAsync(a, b, 4UL, nullptr), 1); // freed
}`;

test("transfers are checked against their blocks, and unset bytes follow them", () => {
  const { findings } = assertFaults(FAULTY, {
    "// unset": "uninitialized",
    "// a row": "out-of-bounds",
    "// an element": "out-of-bounds",
    "// past": "out-of-bounds",
    "// freed": "use-after-free",
  });
  assert.equal(findings.find(({ rule }) => rule === "uninitialized").count, 1);
});

test.run();
