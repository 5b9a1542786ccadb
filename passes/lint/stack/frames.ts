// Where a function's scratch accesses go, as far as that follows from constants, the work-item id and the stack pointer.
// Offsets are in bytes for each lane: from the start of the segment in a kernel, and from the caller's s32 in a callee.

import { STACK_POINTER } from "../../../isa/registers.js";
import { stackScale } from "../../../isa/rules/stack.js";
import { constant, type Expr, OPS, scalar, vector } from "../../../isa/semantics/expr.js";
import { type Access, PRIVATE_APERTURE } from "../../../isa/semantics/operation.js";
import { likelyMeaningOf } from "../../dataflow/actors.js";
import type { Facts } from "../../dataflow/facts.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { isEntryPoint } from "../../ir/module.js";
import { remembered } from "../../remembered.js";
import type { CallGraph } from "../call-graph.js";
import { DESCRIPTOR_LAST_WORD, PROBE_OFFSET, SCRATCH_MARK, sampleWaveOf } from "../waves/waves.js";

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

export interface StackCall {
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

/** How an opcode forms a scratch offset. It does so if the flag `when` holds. */
interface Addressing {
  readonly offset: Expr;
  /** A buffer access adds this in bytes for the whole wave. */
  readonly waveOffset: Expr;
  readonly when: Expr;
  readonly bytes: number;
  readonly stores: boolean;
}

const INLINE_ZERO = 128;

/** The meaning of a buffer access depends on its descriptor, so this is what the scratch descriptor makes of it. */
function bufferAddressing({ instruction: { operands, modifiers } }: Facts) {
  const { address, offset, descriptor } = operands;
  const hasPlainOffset = offset?.kind === "scalar" || (offset?.kind === "inline" && offset.code === INLINE_ZERO);
  if (descriptor?.kind !== "scalar" || !hasPlainOffset || modifiers.idxen) return undefined;
  return {
    offset: OPS.add(address?.kind === "vector" ? vector(address.register) : 0, modifiers.offset ?? 0),
    waveOffset: offset.kind === "scalar" ? scalar(offset.register) : constant(0),
    when: OPS.eq(scalar(descriptor.register + DESCRIPTOR_LAST_WORD), SCRATCH_MARK),
  };
}

function flatAddressing({ place }: Access) {
  const waveOffset = constant(0);
  if (place.space === "scratch") return { offset: place.offset, waveOffset, when: constant(-1) };
  if (place.space !== "flat") return undefined;
  return { offset: place.address.low, waveOffset, when: OPS.eq(place.address.high, PRIVATE_APERTURE) };
}

const addressingOf = remembered((facts: Facts): Addressing | undefined => {
  const accesses = likelyMeaningOf(facts).operation?.accesses?.filter(({ place }) => place.space !== "lds") ?? [];
  if (accesses.length === 0) return undefined;
  const addressing = facts.instruction.format === "mubuf" ? bufferAddressing(facts) : flatAddressing(accesses[0]);
  const bytes = accesses.reduce((sum, access) => sum + access.bytes, 0);
  return addressing && { ...addressing, bytes, stores: accesses[0].kind !== "load" };
});

/** If all lanes have one address, it does not matter which are on. */
function offsetsOf(wave: KnownValues, node: Node, offset: Expr): readonly number[] {
  if (!offset.uniform) return wave.inActiveLanes(node, offset) ?? [];
  const known = wave.evaluate(node, offset);
  return known === undefined ? [] : [known];
}

function extentOf(wave: KnownValues, node: Node, { offset, waveOffset, bytes }: Addressing): Extent | undefined {
  const { graph } = wave;
  const shift = (wave.evaluate(node, waveOffset) ?? Number.NaN) / graph.mode.waveSize;
  const offsets = Number.isInteger(shift) ? offsetsOf(wave, node, offset) : [];
  const [lowest, highest] = [Math.min(...offsets), Math.max(...offsets)].map((each) => inFrame(graph, each + shift));
  return offsets.length === 0 || lowest === undefined || highest === undefined ? undefined : { lowest, highest, bytes };
}

/** In a callee, only what lies near the made-up stack pointer can have come from it. */
function inFrame({ fn }: FlowGraph, offset: number): number | undefined {
  if (isEntryPoint(fn)) return offset;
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
  for (const node of graph.order.flatMap((block) => graph.blocks[block])) {
    const { flow } = node.machine;
    if (flow?.kind === "call" || flow?.kind === "tail-call") {
      made.push({ node, callee: calls.calleeOf(node), stackPointer: stackPointerAt(node) });
    }
    const addressing = formats.includes(node.facts.instruction.format) ? addressingOf(node.facts) : undefined;
    const isScratch = addressing && wave.evaluate(node, addressing.when);
    if (!addressing || isScratch === 0) continue;
    accesses.push({
      node,
      stores: addressing.stores,
      extent: isScratch ? extentOf(wave, node, addressing) : undefined,
    });
  }
  return { graph, wave, accesses, calls: made, stackPointerAt };
}
