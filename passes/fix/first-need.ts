// Finds how much later a wait for a load could come. It could not pass a use, a possible fence, or another wait.
import { levelAfter, NO_WAIT } from "../../isa/counters/index.js";
import { namedActorOf } from "../dataflow/actors.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { type Operation, operationsOf } from "../dataflow/operations.js";
import { clashesOf } from "../dataflow/scoreboard.js";
import { hidesWhatRuns, isPlainLoad, mayNeedFence } from "./relax.js";

export interface Need {
  readonly node: Node;
  /** The cycles and the instructions between the wait and it. */
  readonly cycles: number;
  readonly instructions: number;
}

function needs(node: Node, operation: Operation): boolean {
  const { facts } = node;
  if (facts.wait && levelAfter(facts.wait, operation.event.counter) !== NO_WAIT) return true;
  const isFence = (mayNeedFence(node) && !isPlainLoad(facts)) || facts.traits.endsWave;
  return isFence || hidesWhatRuns(node) || clashesOf(operation, facts, namedActorOf).length > 0;
}

function nodesAfter({ id, block }: Node, { nodes, blocks, fn }: FlowGraph): Node[] {
  if (nodes[id + 1]?.block === block) return [nodes[id + 1]];
  const successors = new Set(fn.blocks[block].successors);
  for (const next of successors) {
    if (blocks[next].length === 0) for (const beyond of fn.blocks[next].successors) successors.add(beyond);
  }
  return [...successors].flatMap((next) => blocks[next].slice(0, 1));
}

/** A load, and those of the others that no wait can tell from it, since some of their counter complete out of order. */
export function awaitedTogether(load: Node, all: readonly Node[]): Node[] {
  const counters = load.facts.events.map(({ counter }) => counter);
  const mates = all.filter(({ facts }) => facts.events.some(({ counter }) => counters.includes(counter)));
  return mates.some(({ facts }) => facts.events.some(({ stream }) => stream === undefined)) ? mates : [load];
}

/** The need that comes soonest on any path, by `cyclesOf`. Undefined for what a wait may hold for other reasons. */
export function firstNeedOf(
  graph: FlowGraph,
  wait: Node,
  loads: readonly Node[],
  cyclesOf: (node: Node) => number,
): Need | undefined {
  if (!loads.every(({ facts }) => isPlainLoad(facts))) return undefined;
  const operations = loads.flatMap((load) => operationsOf(load));
  const queue: Need[] = nodesAfter(wait, graph).map((node) => ({ node, cycles: 0, instructions: 0 }));
  const seen = new Set<Node>();
  for (let nearest = queue.pop(); nearest; nearest = queue.sort((a, b) => b.cycles - a.cycles).pop()) {
    const { node, cycles, instructions } = nearest;
    if (seen.has(node)) continue;
    seen.add(node);
    if (operations.some((operation) => needs(node, operation))) return nearest;
    const past = { cycles: cycles + cyclesOf(node), instructions: instructions + 1 };
    queue.push(...nodesAfter(node, graph).map((next) => ({ node: next, ...past })));
  }
  return undefined;
}
