// The scratch that a function and all that it calls are known to touch.

import type { FlowGraph } from "../../dataflow/graph.js";
import { remembered } from "../../remembered.js";
import type { CallGraph } from "../call-graph.js";
import { activeLanes } from "../waves/lanes.js";
import { canReach } from "../waves/paths.js";
import { type Extent, type Frame, frameOf, type ScratchAccess } from "./frames.js";

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An access, in the offsets of the function from which the search set out. */
export interface PlacedAccess extends ScratchAccess {
  readonly graph: FlowGraph;
  readonly extent: Extent;
}

const NOTHING: Span = { start: Number.POSITIVE_INFINITY, end: Number.NEGATIVE_INFINITY };

export const spanOf = ({ lowest, highest, bytes }: Extent): Span => ({ start: lowest, end: highest + bytes });
const shifted = ({ start, end }: Span, by: number): Span => ({ start: start + by, end: end + by });
const hull = (a: Span, b: Span): Span => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

class StackReach {
  readonly frameOf: (graph: FlowGraph) => Frame;
  readonly #spans = new Map<FlowGraph, Span>();

  constructor(calls: CallGraph) {
    this.frameOf = remembered((graph: FlowGraph) => frameOf(graph, calls));
  }

  /** Covers every known access. How deep a recursion goes is not known, so it counts once. */
  spanUnder(graph: FlowGraph): Span {
    const known = this.#spans.get(graph);
    if (known) return known;
    this.#spans.set(graph, NOTHING);
    const { accesses, calls } = this.frameOf(graph);
    const own = accesses.flatMap(({ extent }) => (extent ? spanOf(extent) : []));
    const below = calls.flatMap(({ callee, stackPointer }) =>
      callee && stackPointer !== undefined ? shifted(this.spanUnder(callee), stackPointer) : [],
    );
    const span = [...own, ...below].reduce(hull, NOTHING);
    this.#spans.set(graph, span);
    return span;
  }

  /** The accesses whose spans pass a test, if a function's offsets start at `base`. A span that covers one must pass too. */
  *find(
    graph: FlowGraph,
    base: number,
    test: (span: Span) => boolean,
    callers: readonly FlowGraph[] = [],
  ): Iterable<PlacedAccess> {
    if (callers.includes(graph) || !test(shifted(this.spanUnder(graph), base))) return;
    const { accesses, calls, wave } = this.frameOf(graph);
    for (const { node, stores, extent } of accesses) {
      if (!extent || !test(shifted(spanOf(extent), base)) || !canReach(wave, node) || activeLanes(wave, node) === 0n)
        continue;
      yield {
        graph,
        node,
        stores,
        extent: { ...extent, lowest: extent.lowest + base, highest: extent.highest + base },
      };
    }
    const visited = new Set<string>();
    for (const { node, callee, stackPointer } of calls) {
      const key = `${callee?.fn.name} ${stackPointer}`;
      if (!callee || stackPointer === undefined || visited.has(key) || !canReach(wave, node)) continue;
      visited.add(key);
      yield* this.find(callee, base + stackPointer, test, [...callers, graph]);
    }
  }
}

export const stackReachOf = remembered((calls: CallGraph) => new StackReach(calls));
