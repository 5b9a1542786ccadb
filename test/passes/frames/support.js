import { execFileSync } from "node:child_process";
import { runPasses } from "#api/index.js";
import { recipe } from "../../../tools/hand-mir/recipes/lower-frame.js";

export const EXEC = "implicit $exec";
export const DESCRIPTOR = "$sgpr0_sgpr1_sgpr2_sgpr3";
export const POINTERS = { stackPtrOffsetReg: "$sgpr32", frameOffsetReg: "$sgpr33" };
export const names = (prefix, from, to) => Array.from({ length: to - from }, (_, at) => `$${prefix}${from + at}`);
export const nop = (role, registers) => `S_NOP 0, ${registers.map((register) => `${role} ${register}`).join(", ")}`;
export const llc = (flags, input) => execFileSync("llc-22", [...flags, "-o", "-"], { input, encoding: "utf8" });

/** A test of one function `f`, as LLVM has them. `others` are the IR and the documents of further functions. */
export function testFile({ target, flags = "", passes = "prologepilog", signature = "void @f()", ...fn }) {
  const { stack = [], frameInfo = {}, info = {}, body, others = [] } = fn;
  const documentOf = (header, lines) => [
    "---",
    ...Object.entries({ tracksRegLiveness: true, ...header }).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    "body: |",
    ...["bb.0:", ...lines].map((line) => (line.startsWith("bb.") ? `  ${line}` : `    ${line}`)),
    "...",
  ];
  return [
    `# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=${target} ${flags} -run-pass=${passes} %s -o -`,
    "--- |",
    ...[signature, ...others.map((other) => other.signature)].map((each) => `  define ${each} { ret void }`),
    "...",
    ...documentOf({ name: "f", frameInfo, stack, machineFunctionInfo: info }, body),
    ...others.flatMap(({ name, body }) => documentOf({ name, machineFunctionInfo: POINTERS }, body)),
    "",
  ].join("\n");
}

/** As the recipe's `kinds` take it. */
export async function outcomeOf(fn) {
  const mir = testFile(fn);
  const { output: ours } = await runPasses(recipe.passes, mir, { name: "test.mir", format: "mir" });
  return { mir, target: fn.target, ours, llvm: llc([...recipe.llcFlags(mir), "-x=mir"], mir) };
}

export const spillText = (opcode, register, slot, isSave) => {
  const operands = opcode.startsWith("S") ? `${EXEC}, implicit $sgpr32` : `$sgpr32, 0, ${EXEC}`;
  const access = `:: (${isSave ? "store (s32) into" : "load (s32) from"} %stack.${slot}, addrspace 5)`;
  const start = isSave ? `SI_SPILL_${opcode}_SAVE ${register},` : `${register} = SI_SPILL_${opcode}_RESTORE`;
  return `${start} %stack.${slot}, ${operands} ${access}`;
};
export const roundTrip = (opcode, register, slot) =>
  [true, false].map((isSave) => spillText(opcode, register, slot, isSave));
