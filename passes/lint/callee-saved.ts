import { overlaps } from "../../isa/register-use.js";
import { AGPR0, BASE_POINTER, type RegisterRange, registerName, SGPR_COUNT } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import type { FlowGraph } from "../dataflow/graph.js";
import { leavesFunction } from "../ir/instruction.js";
import type { CallGraph, CallSite } from "./call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "./fault.js";
import { isChanged, pathOfValue, slotOf, valueNotesOf } from "./values.js";

const BLOCK = 8;
const FIRST_SAVED_VGPR = 40;
const FIRST_SAVED_AGPR = AGPR0 + 32;
const FIRST_OF_LAST_SGPRS = 96;

const numbers = (first: number, end: number): number[] => Array.from({ length: end - first }, (_, at) => first + at);
const isInOddBlock = (register: number): boolean => Math.floor(register / BLOCK) % 2 === 1;

/** Without the return address, which a call overwrites, and the two that `stack-pointer` covers. */
function calleeSavedRegisters(target: Target): RegisterRange[] {
  const sgprs = numbers(BASE_POINTER, SGPR_COUNT).filter((at) => !isInOddBlock(at) || at >= FIRST_OF_LAST_SGPRS);
  const vgprs = numbers(FIRST_SAVED_VGPR, AGPR0).filter(isInOddBlock);
  const agprs = target.accumulators === "unified" ? numbers(FIRST_SAVED_AGPR, 2 * AGPR0) : [];
  return [
    ...sgprs.map((register) => ({ file: "scalar", register, count: 1 }) as const),
    ...[...vgprs, ...agprs].map((register) => ({ file: "vector", register, count: 1 }) as const),
  ];
}

/** The instruction after a call, in its block, that reads what the caller had put in a register before the call. */
function useAfter({ graph, node: call }: CallSite, register: RegisterRange): CallSite | undefined {
  const block = graph.blocks[call.block];
  const isRegister = (range: RegisterRange): boolean => overlaps(range, register);
  if (!block.some(({ id, facts }) => id < call.id && facts.writes.some(isRegister))) return undefined;
  const next = block.find(({ id, facts }) => id > call.id && [...facts.reads, ...facts.writes].some(isRegister));
  return next?.facts.reads.some(isRegister) ? { graph, node: next } : undefined;
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  const { fn, mode } = graph;
  // The functions of a graphics pipeline save other registers.
  if (fn.kind !== "callable" || calls.module.abi === "pal" || fn.convention?.startsWith("amdgpu_gfx")) return [];
  const saved = calleeSavedRegisters(mode.target);
  const exits = valueNotesOf(graph).filter(({ node }) => leavesFunction(node.machine));
  return exits.flatMap(({ node, values }): Fault[] => {
    const changed = saved.filter(({ file, register }) =>
      isChanged(values[slotOf(file, register)], slotOf(file, register)),
    );
    const uses = changed.map((range) => calls.callersOf(graph).flatMap((site) => useAfter(site, range) ?? [])[0]);
    const index = Math.max(
      0,
      uses.findIndex((found) => found !== undefined),
    );
    const use: CallSite | undefined = uses[index];
    // LLVM lets an internal function change what its callers do not need.
    if (changed.length === 0 || (fn.isLocal && !use)) return [];

    const { file, register } = changed[index];
    const slot = slotOf(file, register);
    const name = registerName(file, register);
    return [
      {
        rule: "callee-saved",
        message: `the function returns with the callee-saved ${name} changed`,
        at: siteOf(graph, node),
        related: [
          ...relatedAs("write", graph, values[slot].writer),
          ...(use ? relatedAs("use", use.graph, use.node) : []),
        ],
        fix: `save ${name} on entry and restore it before the return`,
        // Nothing in a code object tells an amdgpu_gfx function, which saves other SGPRs, from the rest.
        certain: values[slot].isSure && (file === "vector" || use !== undefined),
        path: pathOfValue(graph, node, slot, values[slot]),
      },
    ];
  });
}

export const CALLEE_SAVED: Check = { rules: ["callee-saved"], run };
