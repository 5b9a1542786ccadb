import { FRAME_POINTER, registerName, STACK_POINTER } from "../../../isa/registers.js";
import type { Verdict } from "../../../isa/rules/kinds.js";
import { misalignment, stackScale, unrestoredStack, unsetStack } from "../../../isa/rules/stack.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { signatureOfRange } from "../../dataflow/signature.js";
import { isEntryPoint } from "../../ir/module.js";
import { remembered } from "../../remembered.js";
import type { CallGraph, CallSite } from "../call-graph.js";
import { returnsInTheEnd } from "../calls/exits.js";
import { type Check, type Fault, relatedAs, siteOf } from "../fault.js";
import { heldAt, isChanged, pathOfValue, type Value, type ValueNote, valueNotesOf } from "../values.js";
import { stackReachOf } from "./reach.js";

const callsOut = remembered(({ jumps }: FlowGraph) => jumps.some(({ machine }) => machine.flow?.kind === "call"));

const STACK_REGISTERS = [STACK_POINTER, FRAME_POINTER];
const STACK_SIGNATURE = signatureOfRange(STACK_POINTER, STACK_REGISTERS.length);

const scaleOf = (graph: FlowGraph, calls: CallGraph): number =>
  stackScale(calls.usesBufferScratch(graph), graph.mode.waveSize);

/** The first access that a function, or one that it calls, addresses from the stack pointer that it was given. */
function firstStackAccess(callee: FlowGraph, calls: CallGraph): CallSite | undefined {
  const isFromStackPointer = ({ kind, slot }: Value): boolean => kind === "entry" && slot === STACK_POINTER;
  for (const graph of calls.reachedFrom(callee)) {
    const access =
      valueNotesOf(graph, calls).find((note) => note.addresses.some(isFromStackPointer)) ??
      stackReachOf(calls)
        .frameOf(graph)
        .accesses.find(({ extent }) => extent);
    if (access) return { graph, node: access.node };
  }
  return undefined;
}

/** What is wrong with a value as a stack register, if anything. */
function defectOf(held: Value, register: number, scale: number, user: string): Verdict | undefined {
  if (held.kind === "unset") return unsetStack(registerName("scalar", held.slot), user);
  const name = registerName("scalar", register);
  if (held.kind === "constant") return misalignment(name, held.number, scale);
  const isFromStack = held.kind === "entry" && held.slot === STACK_POINTER;
  return isFromStack ? misalignment(`the distance of ${name} from the caller's s32`, held.number, scale) : undefined;
}

/** Hand-written kernels use s32 and s33 as ordinary registers, so only some uses show that they hold a stack. */
function stackRegisterOf({ facts }: Node, graph: FlowGraph): number | undefined {
  const { format, operands } = facts.instruction;
  const { fn } = graph;
  const operand = format === "scratch" ? operands.base : operands.offset;
  if (operand?.kind !== "scalar" || !STACK_REGISTERS.includes(operand.register)) return undefined;
  const hasStack = !isEntryPoint(fn) || callsOut(graph);
  if (format === "scratch") return hasStack ? operand.register : undefined;
  const usesScratchDescriptor = operands.descriptor?.kind === "scalar" && operands.descriptor.register === 0;
  return usesScratchDescriptor && (hasStack || fn.kernel?.descriptor.enablesScratch) ? operand.register : undefined;
}

function faultFor(graph: FlowGraph, { node }: ValueNote, held: Value, slot: number, found: Verdict): Fault {
  return {
    ...found,
    at: siteOf(graph, node),
    related: relatedAs("write", graph, held.writer),
    certain: held.isSure,
    path: pathOfValue(graph, node, slot, held),
  };
}

function accessFault(graph: FlowGraph, note: ValueNote, calls: CallGraph): Fault | undefined {
  const hasScratch = note.node.facts.instruction.format === "scratch" || graph.fn.kernel?.descriptor.enablesScratch;
  const unset = hasScratch ? note.addresses.find(({ kind }) => kind === "unset") : undefined;
  const register = unset?.slot ?? stackRegisterOf(note.node, graph);
  if (register === undefined) return undefined;
  const held = unset ?? heldAt(note, register);
  const defect = defectOf(held, register, scaleOf(graph, calls), "the address");
  return defect ? faultFor(graph, note, held, register, defect) : undefined;
}

function callFault(graph: FlowGraph, note: ValueNote, calls: CallGraph): Fault | undefined {
  const held = note.stackPointer;
  const callee = calls.calleeOf(note.node);
  const defect = defectOf(
    held,
    STACK_POINTER,
    scaleOf(graph, calls),
    callee ? "the address" : "any frame of the callee",
  );
  if (!defect) return undefined;
  if (!callee) {
    return { ...faultFor(graph, note, held, STACK_POINTER, defect), certain: false };
  }
  const access = firstStackAccess(callee, calls);
  if (!access) return undefined;
  const fault = faultFor(graph, note, held, STACK_POINTER, defect);
  const related = [...relatedAs("call", graph, note.node), ...fault.related];
  return { ...fault, at: siteOf(access.graph, access.node), related };
}

function returnFault(graph: FlowGraph, note: ValueNote, calls: CallGraph): Fault | undefined {
  const isUnrestored = (register: number): boolean =>
    isChanged(heldAt(note, register), register) && (register === STACK_POINTER || holdsFrame(graph, note, calls));
  const register = STACK_REGISTERS.find(isUnrestored);
  if (register === undefined) return undefined;
  return faultFor(graph, note, heldAt(note, register), register, unrestoredStack(register));
}

/** Without a frame, s33 is a callee-saved register like any other. */
export function holdsFrame(graph: FlowGraph, exit: ValueNote, calls: CallGraph): boolean {
  const { kind, slot } = exit.framePointer;
  if (kind === "entry" && slot === STACK_POINTER) return true;
  return valueNotesOf(graph, calls).some(({ node }) => stackRegisterOf(node, graph) === FRAME_POINTER);
}

function namesStackRegister({ facts }: Node): boolean {
  if ((facts.scalarSignature & STACK_SIGNATURE) === 0) return false;
  return facts.reads.some(({ file, register }) => file === "scalar" && STACK_REGISTERS.includes(register));
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  const { fn, nodes, mode } = graph;
  const hasScratch = fn.kernel?.descriptor.enablesScratch ?? mode.target.scratch === "architected";
  if (isEntryPoint(fn) && !callsOut(graph) && !(hasScratch && nodes.some(namesStackRegister))) return [];

  const notes = valueNotesOf(graph, calls);
  const uses = notes.flatMap((note) => {
    const { flow } = note.node.machine;
    return (flow ? flow.kind === "call" && callFault(graph, note, calls) : accessFault(graph, note, calls)) || [];
  });
  const returns = notes.filter(({ node }) => fn.kind === "callable" && returnsInTheEnd(graph, node, calls));
  // One bad stack pointer spoils every access, so only the first is reported.
  return [...uses.slice(0, 1), ...returns.flatMap((note) => returnFault(graph, note, calls) ?? [])];
}

export const STACK_POINTER_CHECK: Check = { rules: ["stack-pointer"], run };
