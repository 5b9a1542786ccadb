import * as assert from "uvu/assert";
import { load, run, runPasses } from "#api/index.js";
import { runPasses as transform } from "#passes/pipeline.js";
import { readModule } from "#passes/read.js";
import { PASSES } from "#passes/registry.js";

export const ALL_PASSES = [...PASSES.keys()];

/** The machine IR of a text after some passes. */
export async function moduleAfter(names, text, options = {}) {
  return (await transform(await readModule(text, { fileName: "test", ...options }), names)).module;
}

export const compile = async (text, options = {}) => (await runPasses(ALL_PASSES, text, options)).output;

export async function execute(code, launch, options = {}) {
  return run(await load(code, { name: "compiled.s" }), { launch, engine: "interpreter", threads: 1, ...options });
}

export function assertCleanAndRight({ error, findings, expectations }, label = "") {
  assert.is(error, undefined, `${label} ${error}`);
  assert.equal(findings, [], `${label} ${JSON.stringify(findings[0])}`);
  assert.ok(expectations.length > 0 && expectations.every(({ passed }) => passed), `${label} gives wrong results`);
}

const DESCRIPTOR = "$sgpr0_sgpr1_sgpr2_sgpr3";
export const hasBufferScratch = (target) => /^gfx(90|10)/.test(target);

/** Stores or loads a dword of scratch. `address` is a frame index or a VGPR. */
export function scratchAccess(target, direction, data, address, offset = 0) {
  const isBuffer = hasBufferScratch(target);
  const opcode = isBuffer
    ? `BUFFER_${direction}_DWORD_OFFEN`
    : `SCRATCH_${direction}_DWORD${address.startsWith("%") ? "_SADDR" : ""}`;
  const rest = isBuffer
    ? `${address}, ${DESCRIPTOR}, 0, ${offset}, 0, 0, implicit $exec`
    : `${address}, ${offset}, 0, implicit $exec, implicit $flat_scr`;
  return direction === "STORE" ? `${opcode} ${data}, ${rest}` : `${data} = ${opcode} ${rest}`;
}

/** Where a kernel of `mirFile` finds its arguments. */
export const kernargPointer = (target) => (hasBufferScratch(target) ? "$sgpr4_sgpr5" : "$sgpr0_sgpr1");

function inputsOf(target) {
  const common = { kernargSegmentPtr: kernargPointer(target), workItemIDX: "$vgpr0" };
  const buffer = { privateSegmentBuffer: DESCRIPTOR, workGroupIDX: "$sgpr6", privateSegmentWaveByteOffset: "$sgpr7" };
  const inputs = Object.entries({ ...common, ...(hasBufferScratch(target) && buffer) });
  return Object.fromEntries(inputs.map(([name, reg]) => [name, { reg }]));
}

/** A MIR file. A kernel takes two buffers. `header` and `info` add keys to a function and its machineFunctionInfo. */
export function mirFile(target, functions, features = "") {
  const signature = ({ name, isKernel }) =>
    isKernel ? `amdgpu_kernel void @${name}(ptr addrspace(1) %in, ptr addrspace(1) %out)` : `hidden void @${name}()`;
  const attributes = `"target-cpu"="${target}" "target-features"="${features}" "amdgpu-no-implicitarg-ptr"`;
  const document = ({ name, isKernel, stack = [], header, info, body }) => {
    const machineFunctionInfo = {
      stackPtrOffsetReg: "$sgpr32",
      frameOffsetReg: "$sgpr33",
      scratchRSrcReg: hasBufferScratch(target) ? DESCRIPTOR : undefined,
      ...(isKernel && { isEntryFunction: true, argumentInfo: inputsOf(target) }),
      ...info,
    };
    const keys = Object.entries({ name, stack, machineFunctionInfo, ...header });
    const lines = ["bb.0:", ...body].map((line) => (line.startsWith("bb.") ? `  ${line}` : `    ${line}`));
    return ["---", ...keys.map(([key, value]) => `${key}: ${JSON.stringify(value)}`), "body: |", ...lines, "..."];
  };
  const ir = functions.map((fn) => `  define ${signature(fn)} ${attributes} ${fn.attributes ?? ""} { ret void }`);
  return ["--- |", ...ir, "...", ...functions.flatMap(document), ""].join("\n");
}
