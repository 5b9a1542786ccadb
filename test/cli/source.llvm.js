import { execSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "./support.js";

const directory = scratchDirectory();
const MIR = "../shared/mir/si-insert-waitcnts/from-llc-gfx1100.mir";

function saved(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

const runJson = (file, ...args) =>
  wavesan(["run", file, "--format", "json", ...args], { cwd: file === MIR ? "." : directory });

// Each kernel reverses its group's part of the buffer through LDS, and adds STEP times the number of groups.
const REVERSALS = {
  "k.cl": `kernel void k(global int *data) {
    local int staged[2];
    staged[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)];
    atomic_add(&data[get_global_id(0)], STEP * (int)get_num_groups(0));
  }`,
  "k.hip": `#include <hip/hip_runtime.h>
  __global__ void k(int *data) {
    __shared__ int staged[2];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = data[i];
    __syncthreads();
    data[i] = staged[blockDim.x - 1 - threadIdx.x];
    atomicAdd(&data[i], STEP * gridDim.x);
  }`,
};
const OVERRUNS = {
  "overrun.cl": "// two lines\n// of comment\nkernel void k(global int *data) {\n  atomic_add(&data[9], 1);\n}",
  "overrun.hip": "#include <hip/hip_runtime.h>\n\n__global__ void k(int *data) {\n  atomicAdd(&data[9], 1);\n}",
};

for (const [name, text] of Object.entries(OVERRUNS)) {
  test(`a finding in ${name} names the file as it was given, and the line that calls our header`, () => {
    for (const [given, level] of [
      [name, "-O2"],
      [`./${name}`, "-O0"],
      [saved(name, text), "-O2"],
    ]) {
      const [{ at }] = runJson(given, "--target", "gfx1100", "--launch", launch, "--", level).report.findings;
      assert.equal([at.file, at.line], [given, 4]);
    }
  });
}

const COPIES = `#include <hip/hip_runtime.h>
  struct Padded { char c; double d; short s; int u[3]; };
  struct Fields { unsigned a : 3, b : 7; volatile int x; _Float16 h[4]; };
  union Either { char c; long l[3]; };
  template <class T> __device__ __attribute__((noinline)) T same(T value) { return value; }
  __global__ void k(Padded *padded, Fields *fields, Either *either) {
    Padded p; Fields f; Either e;
    p.c = f.a = e.c = 1;
    padded[threadIdx.x] = threadIdx.x & 1 ? p : same(p);
    __builtin_memcpy(&fields[threadIdx.x], &f, sizeof f);
    either[threadIdx.x] = same(e);
  }`;

for (const [target, level] of [
  ["gfx900", "-O0"],
  ["gfx942", "-O2"],
  ["gfx1200", "-O0"],
]) {
  test(`structs with members that nothing set are copied with no finding, for ${target} at ${level}`, () => {
    const args = Array(3).fill({ buffer: { dtype: "u32", count: 512 } });
    const copying = saved("copies.json", JSON.stringify({ groupSize: 64, args }));
    const { status, report } = runJson(
      saved("copies.hip", COPIES),
      "--target",
      target,
      "--launch",
      copying,
      "--",
      level,
    );
    assert.equal([status, report.findings], [0, []]);
    assert.ok(report.unset.length > 0);
  });
}

test("no output replaces a header that the source includes", () => {
  saved("own.h", "#define VALUE 1\n");
  const file = saved("includer.cl", '#include "own.h"\nkernel void k(global int *data) { *data = VALUE; }');
  assert.match(runJson(file, "--target", "gfx1100", "--html", "own.h").report.error, "over the input");
});

test("the constructors of device globals run first", () => {
  const source = `@g = addrspace(1) global i32 1
    @llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @construct, ptr null }]
    define internal void @construct() { store volatile i32 7, ptr addrspace(1) @g
      ret void }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) { %value = load i32, ptr addrspace(1) @g
      store i32 %value, ptr addrspace(1) %out
      ret void }`;
  const compile =
    "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o c.o && ld.lld-22 -shared c.o -o c.hsaco";
  execSync(compile, { cwd: directory, input: source });
  const expecting = { kernel: "k", groupSize: 1, args: [{ buffer: { dtype: "i32", count: 1 }, expect: [7] }] };
  const { status, report } = runJson("c.hsaco", "--launch", saved("c.json", JSON.stringify(expecting)));
  assert.equal([status, report.kernel, report.expectations[0]?.passed], [0, "k", true]);
});

const args = [{ buffer: { dtype: "i32", count: 4, fill: "iota" }, expect: [11, 10, 13, 12] }];
const launch = saved("launch.json", JSON.stringify({ kernel: "k", groups: 2, groupSize: 2, args }));

for (const [name, text] of Object.entries(REVERSALS)) {
  test(`${name} compiles without ROCm, with flags passed through`, () => {
    const { status, report } = runJson(saved(name, text), "--target", "gfx942", "--launch", launch, "--", "-DSTEP=5");
    assert.equal([report.error, status, report.expectations[0].passed], [undefined, 0, true]);
  });
}

test("IR takes its processor from a RUN line, and its name never meets a shell", () => {
  const text = "; RUN: llc -mcpu=gfx90a < %s\ndefine amdgpu_kernel void @k() {\n ret void\n}\n";
  const { status, report } = runJson(saved("a; touch made $(touch made).ll", text));
  assert.equal([status, report.target, existsSync(join(directory, "made"))], [0, "gfx90a", false]);
});

test("MIR gets its waits unless llc is told to start after that pass", () => {
  assert.is(runJson(MIR).status, 0);
  assert.is(runJson(MIR, "--", "-start-after=si-insert-waitcnts").report.findings[0].rule, "missing-wait");
});

test("the compiler's own error is passed on as bad input", () => {
  const { status, report } = runJson(saved("bad.ll", "\nnonsense"), "--target", "gfx1100");
  assert.is(status, 2);
  assert.match(report.error, /bad\.ll:2:1: error/);
});

test.run();
