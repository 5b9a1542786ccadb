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
