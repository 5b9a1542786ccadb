// A fence is right or wrong along one path, so these checks keep paths apart, where the flow of counters joins them.

import { completes, isPushedOut } from "../../../isa/counters/index.js";
import type { Verdict } from "../../../isa/rules/kinds.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { branchesOn, type Fault, relatedAs, siteOf } from "../fault.js";
import { blocksOn, type Trail } from "../waves/flights.js";
import { type Walk, walkPaths } from "../waves/paths.js";
import { wavesOf } from "../waves/waves.js";
import { memoryEventOf } from "./accesses.js";

export interface Sighting {
  readonly verdict: Verdict;
  /** The instructions that lead up to the fault, the earliest first. */
  readonly causes: readonly (readonly [role: string, node: Node])[];
}

/** An automaton that reads the instructions of a path. Its states must be few. */
export interface Watcher<State> {
  readonly entry: State;
  after(node: Node, state: State): State;
  /** The fault, if an instruction is wrong in the state before it. */
  faultAt(node: Node, state: State): Sighting | undefined;
  keyOf(state: State): string;
}

/** One operation that no wait has covered yet. */
export interface InFlight {
  readonly node: Node;
  /** How many operations of its stream have been issued since. */
  readonly younger: number;
}

export const keyOfInFlight = (pending: InFlight | undefined): string =>
  pending ? `${pending.node.id}+${pending.younger}` : "";

/** Gives undefined once the operation is complete. */
export function stillInFlight(pending: InFlight | undefined, { facts }: Node): InFlight | undefined {
  const event = pending && memoryEventOf(pending.node);
  if (!event || (facts.wait && completes(facts.wait, event, pending.younger))) return undefined;
  if (event.stream === undefined || !facts.events.some(({ stream }) => stream === event.stream)) return pending;
  const younger = pending.younger + 1;
  return isPushedOut(event, younger, facts.mode.target) ? undefined : { node: pending.node, younger };
}

interface Progress<State> {
  readonly state: State;
  readonly trail?: Trail;
}

/** Walks every path of the graph, whatever its branches test. */
function walkAllPaths<State>({ fn }: FlowGraph, walk: Walk<State>): void {
  const seen = new Set<string>();
  const queue: [block: number, State][] = [[0, walk.entry]];
  for (const [block, state] of queue) {
    const key = `${block} ${walk.keyOf(state)}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const after = walk.through(block, state);
    for (const next of fn.blocks[block].successors) queue.push([next, after]);
  }
}

/** Takes a watcher along paths, and keeps what it sees. */
class Watch<State> implements Walk<Progress<State>> {
  readonly entry: Progress<State>;
  readonly sightings = new Map<Node, Sighting & { readonly trail: Trail }>();
  /** The instructions that are right on some path. */
  readonly passed = new Set<Node>();

  constructor(
    private readonly graph: FlowGraph,
    private readonly watcher: Watcher<State>,
  ) {
    this.entry = { state: watcher.entry };
  }

  keyOf({ state }: Progress<State>): string {
    return this.watcher.keyOf(state);
  }

  through(block: number, before: Progress<State>): Progress<State> {
    const trail = { block, before: before.trail, hasLooped: false };
    let { state } = before;
    for (const node of this.graph.blocks[block]) {
      const sighting = this.watcher.faultAt(node, state);
      if (!sighting) this.passed.add(node);
      else if (!this.sightings.has(node)) this.sightings.set(node, { ...sighting, trail });
      state = this.watcher.after(node, state);
    }
    return { state, trail };
  }
}

export type WatchedFault = Fault & { readonly node: Node };

/** The blocks of a trail to an instruction, from the last time that it passed an earlier one. */
function blocksSince(cause: Node, node: Node, trail: Trail): number[] {
  const blocks = blocksOn(trail);
  const earlier = cause.id < node.id ? blocks : blocks.slice(0, -1);
  return blocks.slice(earlier.lastIndexOf(cause.block));
}

/** The faults that a watcher sees on the paths that some wave can take. */
export function faultsSeenBy<State>(graph: FlowGraph, watcher: Watcher<State>): WatchedFault[] {
  // Working out a wave's values costs far more than this first look.
  const anyPath = new Watch(graph, watcher);
  walkAllPaths(graph, anyPath);
  if (anyPath.sightings.size === 0) return [];

  const watch = new Watch(graph, watcher);
  for (const wave of wavesOf(graph)) walkPaths(wave, watch);
  return [...watch.sightings].map(([node, { verdict, causes, trail }]) => {
    const [, firstCause] = causes[0];
    return {
      ...verdict,
      node,
      at: siteOf(graph, node),
      related: causes.flatMap(([role, cause]) => relatedAs(role, graph, cause)),
      certain: !watch.passed.has(node),
      path: branchesOn(graph, blocksSince(firstCause, node, trail)),
    };
  });
}
