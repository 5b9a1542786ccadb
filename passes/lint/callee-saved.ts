import { overlaps } from "../../isa/register-use.js";
import { type RegisterRange, registerName, STACK_POINTER } from "../../isa/registers.js";
import { changedRegister, usedClobberedRegister } from "../../isa/rules/call-abi.js";
import type { FlowGraph } from "../dataflow/graph.js";
import { leavesFunction } from "../ir/instruction.js";
import { calleeSaved, RETURN_ADDRESS } from "../registers/conventions.js";
import { membersOf, type RegisterSet, setOf } from "../registers/set.js";
import type { CallGraph, CallSite } from "./call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "./fault.js";
import { heldAt, isChanged, pathOfValue, slotOf, valueNotesOf } from "./values.js";

/** A call overwrites the return address, and `stack-pointer` covers the two registers after it. */
const CHECKED_ELSEWHERE = setOf(RETURN_ADDRESS, { file: "scalar", register: STACK_POINTER, count: 2 });
const membersBySet = new Map<RegisterSet, readonly RegisterRange[]>();

function savedRegistersOf({ fn, mode }: FlowGraph): readonly RegisterRange[] {
  const set = calleeSaved(fn, mode.target) & ~CHECKED_ELSEWHERE;
  const members = membersBySet.get(set) ?? membersOf(set);
  membersBySet.set(set, members);
  return members;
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
  const { fn } = graph;
  // The functions of a graphics pipeline save other registers.
  if (fn.kind !== "callable" || calls.module.abi === "pal") return [];
  const saved = savedRegistersOf(graph);
  const exits = valueNotesOf(graph).filter(({ node }) => leavesFunction(node.machine));
  return exits.flatMap((note): Fault[] => {
    const { node } = note;
    const changed = saved.filter(({ file, register }) =>
      isChanged(heldAt(note, slotOf(file, register)), slotOf(file, register)),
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
    const held = heldAt(note, slot);
    const name = registerName(file, register);
    return [
      {
        ...(fn.isLocal ? usedClobberedRegister(name, "an instruction") : changedRegister(file, register)),
        at: siteOf(graph, node),
        related: [...relatedAs("write", graph, held.writer), ...(use ? relatedAs("use", use.graph, use.node) : [])],
        // Nothing in a code object tells an amdgpu_gfx function, which saves other SGPRs, from the rest.
        certain: held.isSure && (file === "vector" || use !== undefined),
        path: pathOfValue(graph, node, slot, held),
      },
    ];
  });
}

export const CALLEE_SAVED: Check = { rules: ["callee-saved"], run };
