import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { compile } from "#cli/source/compile.js";
import { scratchDirectory, wavesan } from "../../cli/support.js";
import { ENGINES, runOn } from "../checks/engines.js";
import { rulesOf, withDevice } from "../device/support.js";

const directory = scratchDirectory();

function fileOf(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

function programOf(text, { language = "hip", target = "gfx1100", flags = [] } = {}) {
  const source = { file: fileOf(`k.${language}`, text), bytes: Buffer.from(text), language, target };
  return load(compile({ ...source, compilerFlags: flags }).bytes);
}

const launchOf = (groups, groupSize) => ({ groups, groupSize, args: [{ buffer: { dtype: "i32", count: 4096 } }] });
const stdout = (text) => [{ stream: "stdout", text }];

function assertPrints({ findings, error, printed }, text) {
  assert.equal({ findings, error, printed }, { findings: [], error: undefined, printed: stdout(text) });
}

const SPEAKER = String.raw`__global__ void k(int *p) {
  int i = threadIdx.x;
  if (i == 127) printf("first: %s %.2f %llx é\n", p[0] ? "never" : "a string of many slots", i / 4.0, 1ull << 40);
  __syncthreads();
  if (i < 3) printf("%*d%c", 3, i, i == 2 ? '\n' : ',');
}`;
const SPOKEN = "first: a string of many slots 31.75 10000000000 é\n  0,  1,  2\n";

for (const [target, ...flags] of [
  ["gfx900"],
  ["gfx90a", "-mcode-object-version=4"],
  ["gfx942", "-mprintf-kind=buffered"],
  ["gfx1200"],
]) {
  test(`HIP's printf keeps the order of a barrier and of lanes on every engine, for ${target} ${flags}`, async () => {
    const program = await programOf(SPEAKER, { target, flags });
    for (const engine of ENGINES) assertPrints(await runOn(engine, program, { launch: launchOf(1, 128) }), SPOKEN);
  });
}

test("OpenCL's printf takes vectors, floats, and strings that fill whole words", async () => {
  const source = String.raw`kernel void k(global int *p) {
    int i = p[0] + 200;
    printf("a:%s %d %.1f %2.1v4hlf %v3hhd %#v2hx %ld %s|%s|%c\n", "true", i, (float)i, (float4)(1, 2, 3, i), (char3)(i),
           (short2)(i), -(long)i, "abc", "eight ch", 'A');
  }`;
  const result = await run(await programOf(source, { language: "cl" }), { launch: launchOf(2, 1) });
  assertPrints(result, "a:true 200 200.0 1.0,2.0,3.0,200.0 -56,-56,-56 0xc8,0xc8 -200 abc|eight ch|A\n".repeat(2));
});

test("printf gives its length, and each launch of a device has its own output", async () => {
  const program = await programOf('__global__ void k(int n) { printf("=%d", printf("%*d", n, n)); }');
  await withDevice({}, async (device) => {
    const kernel = await device.load(program);
    assertPrints(await device.launch(kernel, { groupSize: 1, args: [{ i32: 2 }] }), " 2=2");
    assertPrints(await device.launch(kernel, { groupSize: 1, args: [{ i32: 3 }] }), "  3=3");
  });
});

test("a launch that is taken back prints once, and printing hides no race", async () => {
  const program = await programOf('__global__ void k(int *p) { printf("<"); p[0] += blockIdx.x + 1; printf(">"); }');
  const result = await run(program, { launch: launchOf(2, 1) });
  assert.ok(rulesOf(result).includes("global-race"));
  assert.equal(result.printed, stdout("<><>"));
});

test("threads change neither the output nor the first trap", async () => {
  const program = await programOf(`__global__ void k(int *p) {
    unsigned sum = threadIdx.x;
    for (int i = 0; i < 30000; i++) sum = sum * sum + i;
    p[blockIdx.x] = sum;
    if (blockIdx.x % 300 == 299) printf("%d ", blockIdx.x);
    if (blockIdx.x >= 1000) __builtin_trap();
  }`);
  const { printed, findings } = await run(program, { launch: launchOf(2000, 1), threads: 2 });
  assert.equal(printed, stdout("299 599 899 "));
  assert.equal(
    findings.map(({ rule, count, where }) => [rule, count, where.group]),
    [["trap", 1, [1000, 0, 0]]],
  );
});

test("a block of malloc lasts from launch to launch, and is taken back with an attempt", async () => {
  const program = await programOf(`__device__ int *block;
  __global__ void k(int *p, int step) {
    if (step == 0) *(block = (int *)malloc(4)) = 10;
    if (step == 1) printf("%d ", ++*block), p[0] += blockIdx.x + 1;
    if (step == 2) free(block);
    if (step >= 3) p[0] = block[step - 3];
  }`);
  await withDevice({}, async (device) => {
    const [kernel, p] = [await device.load(program), device.allocate(new Int32Array(1))];
    const step = (i32, groups = 1) => device.launch(kernel, { groups, groupSize: 1, args: [p, { i32 }] });
    assert.match((await step(0)).notes[0], "malloc");
    const racy = await step(1, 2);
    assert.ok(rulesOf(racy).includes("global-race"));
    assert.equal(racy.printed, stdout("11 12 "));
    assert.equal([rulesOf(await step(3)), rulesOf(await step(4))], [[], ["out-of-bounds"]]);
    assert.is((await step(2)).error, undefined);
    assert.equal(rulesOf(await step(3)), ["out-of-bounds"]);
    assert.match((await step(2)).error.message, "no block of malloc");
  });
});

test("malloc gives null when the heap is too small", async () => {
  const program = await programOf('__global__ void k(size_t n) { printf("%p", malloc(n)); }');
  assertPrints(await run(program, { launch: { groupSize: 1, args: [{ u64: 2 ** 40 }] } }), "(nil)");
});

test("another service is refused by name", async () => {
  const program = await programOf("__global__ void k(int *) { wavesan::call((wavesan::Service)1, 0, 0); }");
  const { error } = await run(program, { launch: launchOf(1, 1) });
  assert.is(error.kind, "unsupported");
  assert.match(error.message, "a call of a host function");
});

const ASSERTING = `__device__ void test(int i) { assert(i != 77); }
__global__ void k(int *p) {
  if (threadIdx.x == 0) printf("before");
  assert(p != nullptr);
  test(threadIdx.x);
}`;

test("a failed assertion is reported at the user's line, and the JSON report stays valid", () => {
  const launch = fileOf("launch.json", JSON.stringify(launchOf(1, 128)));
  const args = ["run", fileOf("assert.hip", ASSERTING), "--target", "gfx1100", "--launch", launch];
  const { status, stderr, report } = wavesan([...args, "--format", "json"]);
  assert.equal([status, rulesOf(report)], [1, ["trap"]]);
  const [{ kind, message, stack, where }] = report.findings;
  assert.equal([kind, stack[0].line, stack[0].inlinedAt[0].line, where.lanes], ["failed-assertion", 1, 5, [13]]);
  assert.match(message, "`i != 77' failed");
  assert.match(stderr, /^before.*assert.hip:1: void test\(int\): Device-side assertion `i != 77' failed.\n/);
  assert.match(wavesan(args).stdout, /^before.*assert.hip:1:\d+: error: .*\[trap\]\n/s);
});

test.run();
