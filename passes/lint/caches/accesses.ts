// What a function's instructions do to global memory and its caches, as far as the code shows.

import type { CounterEvent } from "../../../isa/counters/index.js";
import {
  type CacheMode,
  cacheModeOf,
  cachesHitBy,
  cachesHolding,
  cachesInvalidatedBy,
  cachesWrittenBackBy,
  markedScopeOf,
} from "../../../isa/rules/caches.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { remembered } from "../../remembered.js";
import type { CallGraph } from "../call-graph.js";
import { addressingOf, valuesAcrossLanes } from "../stack/addressing.js";
import { memoriesOfFlat } from "../waves/flat.js";
import { sampleWaveOf } from "../waves/waves.js";

const CACHE_CONTROL_FORMATS = new Set(["mubuf", "global", "smem"]);

/** A quick test, which spares most instructions the question of their traits. */
const mayControlCaches = ({ facts: { form, instruction } }: Node): boolean =>
  form.useOfSample.writes.length === 0 && CACHE_CONTROL_FORMATS.has(instruction.format) && !instruction.operands.data0;

/** The event that says when an access to global memory, or a write-back, is complete. */
export const memoryEventOf = ({ facts }: Node): CounterEvent | undefined =>
  facts.events.find(({ memory }) => memory === "vector" || memory === "scalar");

/** Whether it is a load into registers or an atomic that returns, outside LDS. */
export function readsMemory(node: Node): boolean {
  const { traits } = node.facts;
  return memoryEventOf(node)?.guards === "destination" && (traits.fetches || traits.isAtomic);
}

export const makesCall = ({ machine }: Node): boolean => machine.flow?.kind === "call";

/** Sets of caches are sums of `Cache`. */
export class Accesses {
  readonly mode: CacheMode;
  /** The instructions that write caches back, and those that invalidate them, with those caches. */
  readonly writeBacks = new Map<Node, number>();
  readonly invalidates = new Map<Node, number>();

  constructor(
    readonly graph: FlowGraph,
    private readonly calls: CallGraph,
  ) {
    const { target } = graph.mode;
    // Only a descriptor gives the mode. A group that shares its caches leaves the least to report.
    this.mode = graph.fn.kernel ? cacheModeOf(target, graph.fn.kernel) : { target, splitsGroups: false };
    for (const node of graph.accesses.filter(mayControlCaches)) {
      const writtenBack = cachesWrittenBackBy(node.facts.instruction, target);
      const invalidated = cachesInvalidatedBy(node.facts.instruction, this.mode);
      if (writtenBack) this.writeBacks.set(node, writtenBack);
      if (invalidated) this.invalidates.set(node, invalidated);
    }
  }

  /** The caches in which an instruction may hit, if it loads from global memory. */
  hitBy(node: Node): number {
    const { traits, instruction } = node.facts;
    const caches = memoryEventOf(node) && traits.fetches ? cachesHitBy(instruction, this.mode) : 0;
    return caches && this.mayBeGlobal(node) ? caches : 0;
  }

  /** The caches that an instruction may leave dirty, if it stores to global memory. */
  dirtiedBy(node: Node): number {
    const { traits, instruction } = node.facts;
    const caches = memoryEventOf(node) && traits.stores ? cachesHolding(instruction, this.mode.target) : 0;
    return caches && this.mayBeGlobal(node) ? caches : 0;
  }

  /** Whether it is an atomic, or a store with the bits of one, by which other groups may learn of what came before. */
  mayRaiseFlag(node: Node): boolean {
    const { traits, instruction } = node.facts;
    if (!memoryEventOf(node)) return false;
    const isMarkedStore = traits.stores && markedScopeOf(instruction, "store") === "device";
    return (traits.isAtomic || isMarkedStore) && this.mayBeGlobal(node);
  }

  isSurelyGlobal(node: Node): boolean {
    if (node.facts.instruction.format !== "flat") return this.mayBeGlobal(node);
    return memoriesOfFlat(this.graph, node).every((memory) => memory === "global");
  }

  readonly mayBeGlobal = remembered((node: Node): boolean => {
    const { graph, calls } = this;
    const { format } = node.facts.instruction;
    if (format === "flat") return memoriesOfFlat(graph, node).includes("global");
    if (format !== "mubuf" || !calls.usesBufferScratch(graph)) return format !== "scratch";
    const isScratch = addressingOf(node.facts)?.isScratch;
    return !isScratch || !valuesAcrossLanes(sampleWaveOf(graph, calls), node, isScratch).some(Boolean);
  });
}
