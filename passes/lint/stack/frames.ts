// Where a function's scratch accesses go, as far as that follows from constants, the work-item id and the stack pointer.
// Offsets are in bytes for each lane: from the start of the segment in a kernel, and from the caller's s32 in a callee.

import { STACK_POINTER } from "../../../isa/registers.js";
import { stackScale } from "../../../isa/rules/stack.js";
import { type FlowGraph, type Node, reachedAmong } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { isCall } from "../../ir/instruction.js";
import type { CallGraph } from "../call-graph.js";
import { PROBE_OFFSET, sampleWaveOf } from "../waves/waves.js";
import { type Addressing, addressingOf, namesAperture, valuesAcrossLanes } from "./addressing.js";

export interface Extent {
  /** The least and the greatest offset among the lanes. */
  readonly lowest: number;
  readonly highest: number;
  readonly bytes: number;
}

export interface ScratchAccess {
  readonly node: Node;
  readonly stores: boolean;
  /** Absent if it is not known, and then a flat access may not be to scratch at all. */
  readonly extent?: Extent;
}

interface StackCall {
  readonly node: Node;
  readonly callee?: FlowGraph;
  readonly stackPointer?: number;
}

export interface Frame {
  readonly graph: FlowGraph;
  readonly wave: KnownValues;
  /** In the order of execution, loops aside. */
  readonly accesses: readonly ScratchAccess[];
  /** Tail calls too. */
  readonly calls: readonly StackCall[];
  stackPointerAt(node: Node): number | undefined;
}

function extentOf(wave: KnownValues, node: Node, { offset, waveOffset, bytes }: Addressing): Extent | undefined {
  const { graph } = wave;
  const shift = (wave.evaluate(node, waveOffset) ?? Number.NaN) / graph.mode.waveSize;
  const offsets = Number.isInteger(shift) ? valuesAcrossLanes(wave, node, offset) : [];
  const [lowest, highest] = [Math.min(...offsets), Math.max(...offsets)].map((each) => inFrame(graph, each + shift));
  return offsets.length === 0 || lowest === undefined || highest === undefined ? undefined : { lowest, highest, bytes };
}

/** In a callee, only what lies near the made-up stack pointer can have come from it. */
function inFrame({ fn }: FlowGraph, offset: number): number | undefined {
  if (fn.kind !== "callable") return offset;
  return Math.abs(offset - PROBE_OFFSET) < PROBE_OFFSET / 2 ? offset - PROBE_OFFSET : undefined;
}

export function frameOf(graph: FlowGraph, calls: CallGraph): Frame {
  const isBuffer = calls.usesBufferScratch(graph);
  const wave = sampleWaveOf(graph, calls);
  function stackPointerAt(node: Node): number | undefined {
    const offset = (wave.before(node).scalar(STACK_POINTER) ?? Number.NaN) / stackScale(isBuffer, graph.mode.waveSize);
    return Number.isInteger(offset) ? inFrame(graph, offset) : undefined;
  }
  const formats = ["scratch", "flat", ...(isBuffer ? ["mubuf"] : [])];
  const accesses: ScratchAccess[] = [];
  const made: StackCall[] = [];
  const mayBeScratch = graph.accesses.filter(({ facts }) => formats.includes(facts.instruction.format));
  for (const node of reachedAmong(graph, [
    ...graph.jumps.filter(({ machine }) => isCall(machine.flow)),
    ...mayBeScratch,
  ])) {
    if (isCall(node.machine.flow)) {
      made.push({ node, callee: calls.calleeOf(node), stackPointer: stackPointerAt(node) });
    }
    const addressing = formats.includes(node.facts.instruction.format) ? addressingOf(node.facts) : undefined;
    const canTell = node.facts.instruction.format !== "flat" || namesAperture(graph);
    const isScratch = addressing && canTell ? wave.evaluate(node, addressing.isScratch) : undefined;
    if (!addressing || isScratch === 0) continue;
    accesses.push({
      node,
      stores: addressing.stores,
      extent: isScratch ? extentOf(wave, node, addressing) : undefined,
    });
  }
  return { graph, wave, accesses, calls: made, stackPointerAt };
}
