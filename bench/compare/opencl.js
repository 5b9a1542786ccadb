// Runs OpenCL source on PoCL or Oclgrind, through the host program in ../shared/peers.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { saved, scratchPath } from "./scratch.js";
import { fromRoot } from "./workloads.js";

const ARRAYS = { i32: Int32Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };
const RECORDED_ELEMENTS = 256;
const ONE_THREAD = ["env", "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"];
// Oclgrind 21.10 has neither llvm.fma nor llvm.fshl.
const OCLGRIND = ["oclgrind", "--data-races", "--num-threads", "1", "--build-options", "-D__builtin_fmaf=fma"];
const withRotate = (text) => text.replace(/^#define ROR.*/m, "#define ROR(x, n) rotate((uint)(x), (uint)(32 - (n)))");

function hostProgram() {
  const host = scratchPath("opencl-host");
  if (!existsSync(host)) execFileSync("cc", ["-O2", fromRoot("../shared/peers/opencl-host.c"), "-o", host, "-lOpenCL"]);
  return host;
}

function contentsOf({ dtype, count, fill = 0, values }) {
  const array = new ARRAYS[dtype](values ?? count);
  if (values) return array;
  return fill === "iota" ? array.map((_, index) => index) : array.fill(fill);
}

function hostArgument(arg, index) {
  if (arg.buffer) return `buffer:${saved(`arg${index}`, contentsOf(arg.buffer))}`;
  const [[dtype, value]] = Object.entries(arg);
  return `value:${saved(`arg${index}`, ARRAYS[dtype].of(value))}`;
}

/** Gives the best time of the runs, and the contents of each buffer that has an `expect`. */
function runHost([program, ...flags], source, { kernel, groups, groupSize, args }, runs) {
  const shape = [groups, groupSize].flatMap(([x, y = 1, z = 1]) => [x, y, z]);
  const command = [...flags, hostProgram(), source, kernel, runs, ...shape, ...args.map(hostArgument)];
  const report = JSON.parse(execFileSync(program, command));
  const resultOf = ({ dtype }, index) =>
    new ARRAYS[dtype](new Uint8Array(readFileSync(scratchPath(`arg${index}`))).buffer);
  return {
    seconds: Math.min(...report.runs.map(({ wall }) => wall)),
    results: args.map(({ buffer, expect }, index) => expect && resultOf(buffer, index)),
  };
}

function checkedSeconds(wrapper, source, launch, runs) {
  const { seconds, results } = runHost(wrapper, source, launch, runs);
  const isRight = ({ expect = [], rtol = 0, atol = 0 }, index) =>
    expect.every((wanted, i) => Math.abs(results[index][i] - wanted) <= atol + rtol * Math.abs(wanted));
  if (!launch.args.every(isRight)) throw new Error(`${wrapper.join(" ")} gave wrong results for ${launch.kernel}`);
  return seconds;
}

/** PoCL compiles during its first launch, so it gets two. */
export const poclSeconds = (source, launch) => checkedSeconds(ONE_THREAD, source, launch, 2);

export const oclgrindSeconds = (source, launch) =>
  checkedSeconds(OCLGRIND, saved("oclgrind.cl", withRotate(readFileSync(source, "utf8"))), launch, 1);

/** The launch with each `expect` replaced by the start of PoCL's result. */
export function expectingPocl(source, launch) {
  const { results } = runHost(ONE_THREAD, source, launch, 1);
  const expecting = (arg, result) => (result ? { ...arg, expect: [...result.subarray(0, RECORDED_ELEMENTS)] } : arg);
  return { ...launch, args: launch.args.map((arg, index) => expecting(arg, results[index])) };
}
