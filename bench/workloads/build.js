// Rebuilds the code objects and launch files in the folders here. The expected results come from PoCL.
//   node bench/workloads/build.js
import { execFileSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { expectingPocl } from "../compare/opencl.js";
import { fromRoot, TARGETS } from "../compare/workloads.js";

const buffer = (dtype, count, fill = 0) => ({ buffer: { dtype, count, fill } });
/** An empty `expect` marks the buffers to record. */
const output = (dtype, count) => ({ ...buffer(dtype, count), expect: [] });
const squareGrids = (width) => [output("f32", width ** 2), buffer("f32", width ** 2, "iota"), { i32: width }];

const WORKLOADS = {
  stencil: {
    sizes: { small: 192, large: 2048 },
    launch: (width) => ({
      kernel: "stencil",
      groups: [width / 64, width / 4],
      groupSize: [64, 4],
      args: squareGrids(width),
    }),
  },
  gather: {
    sizes: { small: 8, large: 1024 },
    launch: (groups) => ({
      kernel: "gather",
      groups: [groups],
      groupSize: [256],
      args: [
        output("u32", groups * 256),
        buffer("u32", groups * 1024, "iota"),
        { u32: groups * 1024 - 1 },
        { u32: 192 },
      ],
    }),
  },
  "lds-atomics": {
    sizes: { small: 5, large: 512 },
    launch: (groups) => ({
      kernel: "histogram",
      groups: [groups],
      groupSize: [256],
      args: [output("u32", 256), buffer("u32", groups * 256 * 128, "iota"), { u32: 128 }],
    }),
  },
  collatz: {
    sizes: { small: 5, large: 512 },
    launch: (groups) => ({ kernel: "collatz", groups: [groups], groupSize: [64], args: [output("u32", groups * 64)] }),
  },
  transpose: {
    sizes: { small: 512, large: 5120 },
    launch: (width) => ({
      kernel: "transpose",
      groups: [width / 32, width / 32],
      groupSize: [32, 8],
      args: squareGrids(width),
    }),
  },
  scan: {
    sizes: { small: 160, large: 16384 },
    launch: (groups) => ({
      kernel: "scan",
      groups: [groups],
      groupSize: [256],
      args: [output("u32", groups * 256), output("u32", groups), buffer("u32", groups * 256, "iota")],
    }),
  },
  "five-point": {
    sizes: { small: 320, large: 3072 },
    launch: (width) => ({
      kernel: "five_point",
      groups: [width / 16, width / 16],
      groupSize: [16, 16],
      args: squareGrids(width),
    }),
  },
  division: {
    sizes: { small: 20, large: 2048 },
    launch: (groups) => ({
      kernel: "division",
      groups: [groups],
      groupSize: [256],
      args: [output("f64", groups * 256), buffer("f64", groups * 256, "iota"), { i32: 64 }],
    }),
  },
};

const FLAGS = "--target=amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -O2 -mllvm -amdgpu-internalize-symbols".split(" ");
const LAUNCH_FILES = { small: "launch-small.json", large: "launch.json" };

for (const [name, { sizes, launch }] of Object.entries(WORKLOADS)) {
  const inFolder = (file) => fromRoot("bench/workloads", name, file);
  const source = inFolder("kernel.cl");
  for (const target of TARGETS) {
    const code = inFolder(`${target}.hsaco`);
    const header = fromRoot("cli/source/include/opencl.h");
    execFileSync("clang-22", [...FLAGS, `-mcpu=${target}`, "-include", header, source, "-o", code]);
    chmodSync(code, 0o644);
  }
  for (const [size, file] of Object.entries(LAUNCH_FILES)) {
    writeFileSync(inFolder(file), JSON.stringify(expectingPocl(source, launch(sizes[size]))));
  }
}
execFileSync("npx", ["biome", "format", "--write", "bench/workloads"], { cwd: fromRoot() });
