// What a recorded launch holds, and that it does the same again.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import { load, profile, run } from "#api/index.js";
import { scratchDirectory } from "../cli/support.js";
import { assertClean, buildProgram, exec } from "./support.js";

const launchOf = ({ folder }) => JSON.parse(readFileSync(join(folder, "launch.json"), "utf8"));
const wordsOf = ({ data }) => [...new Int32Array(data.buffer, data.byteOffset, data.length / 4)];
const series = (count, valueAt) => Array.from({ length: count }, (_, index) => valueAt(index));

async function replay({ folder }, how = run) {
  const launchName = join(folder, "launch.json");
  const program = await load(readFileSync(join(folder, "code.hsaco")));
  return how(program, { launch: readFileSync(launchName), launchName, readFile: readFileSync });
}

const CORRECT = `
struct View { char tag; int *data; };
__device__ int total[64];
__device__ int *kept;
__device__ int *own;
__global__ void prepare(int *data) { total[threadIdx.x] = 1000 * threadIdx.x; if (threadIdx.x == 0) kept = data, own = total; }
__global__ void mix(int *low, int *high, View view, int **table, int *pinned, int *managed, int *fresh) {
  extern __shared__ int staged[];
  int i = threadIdx.x;
  staged[i] = low[i];
  __syncthreads();
  pinned[i] = 3;
  high[i] += staged[63 - i] + view.data[i] + table[1][i] + kept[i] + own[i] + pinned[64 + i] + managed[i];
  managed[i] = fresh[i] = i;
}
int main() {
  static int host[40000];
  int *large, *small, *behind, *global, *idle, **table, *pinned, *managed, *fresh;
  for (int i = 0; i < 40000; i++) host[i] = i;
  for (int **block : (int **[]){&large, &small, &behind, &global, &idle}) {
    size_t bytes = block == &large ? sizeof host : 256;
    OK(hipMalloc(block, bytes));
    OK(hipMemcpy(*block, host, bytes, hipMemcpyHostToDevice));
  }
  int *pointers[2] = {idle, behind};
  OK(hipMalloc(&table, 16UL));
  OK(hipMemcpy(table, pointers, 16UL, hipMemcpyHostToDevice));
  OK(hipHostMalloc(&pinned, 512UL, 0));
  OK(hipMallocManaged(&managed, 256UL, 1));
  OK(hipMalloc(&fresh, 512UL));
  for (int i = 0; i < 64; i++) pinned[i] = 9, pinned[64 + i] = 20, managed[i] = 300;
  prepare<<<line(1), line(64)>>>(global);
  mix<<<line(1), line(64), 256>>>(large + 100, large + 30000, View{1, small}, table, pinned, managed, fresh);
  OK(hipDeviceSynchronize());
}`;

const correct = buildProgram(CORRECT, { targets: ["gfx942", "gfx1030"] });

for (const target of ["gfx942", "gfx1030"]) {
  test(`a chosen launch on ${target} starts from what memory held before it, and gives the same results`, async () => {
    const result = exec(correct, ["--target", target, "--record", scratchDirectory(), "--record-launch", "2"]);
    assertClean(result);
    assert.equal(result.report.records.length, 1);
    const [record] = result.report.records;
    const pinned = readFileSync(join(record.folder, launchOf(record).buffers["pinned block 7"].buffer));
    assert.deepEqual(wordsOf({ data: pinned }), [...Array(64).fill(9), ...Array(64).fill(20)]);

    for (const how of [run, profile]) {
      const { findings, error, expectations, buffers } = await replay(record, how);
      assert.deepEqual({ findings, error }, { findings: [], error: undefined });
      assert.deepEqual(
        wordsOf(buffers["block 1"]).slice(30000, 30064),
        series(64, (i) => 30000 + i + (163 - i) + 3 * i + 1000 * i + 20 + 300),
      );
      const met = expectations.filter(({ passed }) => passed).map(({ buffer }) => buffer);
      assert.deepEqual(met.sort(), ["block 1", "block 9", "managed block 8", "pinned block 7"]);
      assert.equal(expectations.length, met.length);
      assert.ok(!("block 5" in buffers), "a block that the launch does not use is recorded");
    }
  });
}

const FAULTY = `
__device__ int relay[64];
__global__ void half(int *data) { data[threadIdx.x] = 1; }
__global__ void inPlace(int *data) { data[threadIdx.x] += 1; }
__global__ void pass(int *data) { relay[threadIdx.x] = data[threadIdx.x] * 3; }
__global__ void take(int *out) { out[threadIdx.x] = relay[threadIdx.x] + 1; }
__global__ void follow(int **table) { table[threadIdx.x % 2][threadIdx.x] = 1; }
__global__ void beyond(int **table) { table[0][64 + threadIdx.x] = 1; }
template <int N> __global__ void overrun(int *data) { data[N + threadIdx.x] = N; }
__global__ void clash(int *data) { data[0] = data[1] + blockIdx.x; data[1] = 1 + blockIdx.x; }
int *block(size_t bytes = 256) { int *data; OK(hipMalloc(&data, bytes)); return data; }
int **tableOf(int *first, int *second) {
  int *pointers[2] = {first, second}, *table = block(16);
  OK(hipMemcpy(table, pointers, 16UL, hipMemcpyHostToDevice));
  return (int **)table;
}
int main() {
  int *partly = block(), *first = block(1 << 20), *second = block(), *zeros = block();
  half<<<line(1), line(40)>>>(partly);
  inPlace<<<line(1), line(64)>>>(partly);
  pass<<<line(1), line(64)>>>(block());
  take<<<line(1), line(64)>>>(block());
  OK(hipFree(first));
  OK(hipFree(second));
  follow<<<line(1), line(64)>>>(tableOf(first, second));
  beyond<<<line(1), line(64)>>>(tableOf(block(), nullptr));
  for (int again = 0; again < 2; again++) overrun<1><<<line(1), line(64)>>>(zeros);
  overrun<2><<<line(1), line(64)>>>(zeros);
  OK(hipMemset(zeros, 0, 256UL));
  clash<<<line(2), line(1)>>>(zeros);
  OK(hipDeviceSynchronize());
}`;

const essenceOf = ({ rule, kind, message, at, where }) => ({ rule, kind, message, at: at.address, where });

test("each launch that first meets a fault is recorded, and meets it again", async () => {
  const { report } = exec(buildProgram(FAULTY), ["--record", scratchDirectory()]);
  assert.deepEqual(
    [...new Set(report.findings.map(({ launch, rule }) => `${launch.number} ${rule}`))],
    ["2 uninitialized", "4 uninitialized", "5 use-after-free", "6 out-of-bounds", "7 out-of-bounds", "10 global-race"],
  );
  assert.deepEqual(
    report.records.map(({ number }) => number),
    [2, 4, 5, 6, 7, 10],
  );
  for (const record of report.records) {
    const { findings, expectations } = await replay(record);
    const reported = report.findings.filter(({ launch }) => launch.number === record.number);
    assert.deepEqual(JSON.stringify(findings.map(essenceOf)), JSON.stringify(reported.map(essenceOf)));
    assert.deepEqual(expectations, []);
  }
});

const PARTIAL_GROUP = `
__device__ int base;
extern "C" __global__ void construct() asm("amdgcn.device.init");
extern "C" __global__ void construct() { base += 10; }
extern "C" __global__ void count(int *out) { out[blockIdx.x * 64 + threadIdx.x] = base + blockIdx.x; }
int main(int, char **words) {
  int *out;
  void *module, *function, *args[] = {&out};
  OK(hipMalloc(&out, 512UL));
  OK(hipMemset(out, 0, 512UL));
  OK(hipModuleLoad(&module, words[1]));
  OK(hipModuleGetFunction(&function, module, "count"));
  OK(hipExtModuleLaunchKernel(function, 70, 1, 1, 64, 1, 1, 0UL, nullptr, args, nullptr, nullptr, nullptr, 0));
  OK(hipDeviceSynchronize());
}`;

test("a last group stays partial, and constructors do not run twice", async () => {
  const program = buildProgram(PARTIAL_GROUP, { flags: ["-fno-offload-uniform-block", "--save-temps"] });
  const module = join(dirname(program), "main.hip-hip-amdgcn-amd-amdhsa.hipfb");
  const result = exec([program, module], ["--record", scratchDirectory(), "--kernel", "count"]);
  assertClean(result);
  const { buffers } = await replay(result.report.records[0]);
  assert.deepEqual(wordsOf(buffers["block 1"]), [...Array(64).fill(10), ...Array(6).fill(11), ...Array(58).fill(0)]);
});

test.run();
