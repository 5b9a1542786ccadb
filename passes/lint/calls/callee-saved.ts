import { overlaps } from "../../../isa/register-use.js";
import { FRAME_POINTER, RETURN_ADDRESS_SGPR, type RegisterRange, registerName } from "../../../isa/registers.js";
import {
  changedRegister,
  dependsOnConvention,
  LOST_RETURN_ADDRESS,
  usedClobberedRegister,
} from "../../../isa/rules/call-abi.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { slotOf, type Writer, writersIn } from "../../dataflow/writers.js";
import type { CallGraph, CallSite } from "../call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "../fault.js";
import { holdsFrame } from "../stack/pointer.js";
import { changedAt, heldAt, pathOfValue, type ValueNote, valueNotesOf } from "../values.js";
import { sampleWaveOf } from "../waves/waves.js";
import { returnsInTheEnd } from "./exits.js";
import { execFault, inactiveLanesFault, writtenBeyondExec } from "./lanes.js";

/** The instruction after a call, in its block, that reads what the caller had put in a register before the call. */
function useAfter({ graph, node: call }: CallSite, register: RegisterRange): CallSite | undefined {
  const block = graph.blocks[call.block];
  const isRegister = (range: RegisterRange): boolean => overlaps(range, register);
  if (!block.some(({ id, facts }) => id < call.id && facts.writes.some(isRegister))) return undefined;
  const next = block.find(({ id, facts }) => id > call.id && [...facts.reads, ...facts.writes].some(isRegister));
  return next?.facts.reads.some(isRegister) ? { graph, node: next } : undefined;
}

function registerFault(graph: FlowGraph, exit: ValueNote, calls: CallGraph): Fault | undefined {
  const { node } = exit;
  // `stack-pointer` answers for a frame pointer.
  const isOurs = ({ file, register }: RegisterRange): boolean =>
    file === "vector" || register !== FRAME_POINTER || !holdsFrame(graph, exit, calls);
  const changes = changedAt(exit)
    .filter(isOurs)
    .map((range) => ({ ...range, use: calls.callersOf(graph).flatMap((site) => useAfter(site, range) ?? [])[0] }));
  // An internal function may change what its callers do not need, and so may a graphics function some SGPRs.
  const mayChange = ({ file, register }: RegisterRange): boolean =>
    graph.fn.isLocal || (calls.module.abi === "pal" && dependsOnConvention(file, register));
  const change = changes.find(({ use }) => use) ?? changes.find((each) => !mayChange(each));
  if (!change) return undefined;

  const { file, register, use } = change;
  const slot = slotOf(file, register);
  const held = heldAt(exit, slot);
  return {
    ...(mayChange(change)
      ? usedClobberedRegister(registerName(file, register), "an instruction")
      : changedRegister(file, register)),
    at: siteOf(graph, node),
    related: [...relatedAs("write", graph, held.writer), ...(use ? relatedAs("use", use.graph, use.node) : [])],
    // Nothing in a code object tells an amdgpu_gfx function, which saves other SGPRs, from the rest.
    certain: held.isSure && (use !== undefined || !dependsOnConvention(file, register)),
    path: pathOfValue(graph, node, slot, held),
  };
}

function returnAddressFault(graph: FlowGraph, exit: Node): Fault | undefined {
  const { src0 } = exit.facts.instruction.operands;
  if (src0?.kind !== "scalar" || src0.register !== RETURN_ADDRESS_SGPR) return undefined;
  const writers = writersIn(graph).reaching(exit, "scalar", RETURN_ADDRESS_SGPR);
  const isCall = (writer: Writer): boolean => writer?.facts.traits.calls === true;
  const call = writers.find(isCall);
  if (!call) return undefined;
  return {
    ...LOST_RETURN_ADDRESS,
    at: siteOf(graph, exit),
    related: relatedAs("call", graph, call),
    certain: writers.every(isCall),
  };
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  if (graph.fn.kind !== "callable") return [];
  const probe = sampleWaveOf(graph, calls);
  const beyondExec = graph.fn.isLocal ? [] : writtenBeyondExec(probe);
  const exits = valueNotesOf(graph, calls).filter(({ node }) => returnsInTheEnd(node, calls));
  return exits.flatMap(
    (exit) =>
      returnAddressFault(graph, exit.node) ??
      registerFault(graph, exit, calls) ??
      inactiveLanesFault(probe, exit.node, beyondExec) ??
      execFault(probe, exit.node) ??
      [],
  );
}

export const CALLEE_SAVED: Check = { rules: ["callee-saved"], run };
