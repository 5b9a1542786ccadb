// Follows only the paths that a wave can take: those on which no branch goes against a known value or a belief.

import type { Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { remembered } from "../../remembered.js";
import { afterBlock, afterBranch, type Beliefs, outcomeOf } from "./beliefs.js";
import { conditionsOf } from "./conditions.js";

/** More paths to one block than this are merged, and keep only the beliefs that they share. */
const MOST_VARIANTS = 16;

function implies(a: Beliefs, b: Beliefs): boolean {
  for (const [topic, value] of b) if (a.get(topic) !== value) return false;
  return true;
}

const sharedWith = (beliefs: Beliefs, others: readonly Beliefs[]): Beliefs =>
  new Map([...beliefs].filter(([topic, value]) => others.every((other) => other.get(topic) === value)));

/** The blocks that can follow one, each with what the wave then believes. */
function waysOut(wave: KnownValues, block: number, before: Beliefs): [number, Beliefs][] {
  const { graph } = wave;
  const beliefs = afterBlock(graph, block, before);
  const condition = conditionsOf(graph)[block];
  if (!condition) return graph.fn.blocks[block].successors.map((next) => [next, beliefs]);
  const outcome = outcomeOf(condition, beliefs, wave);
  return (outcome === undefined ? [false, true] : [outcome]).map((isTaken) => [
    isTaken ? condition.taken : condition.passed,
    afterBranch(graph, condition, isTaken, beliefs),
  ]);
}

/** Something that is carried along each path. Its states must be few. */
export interface Walk<State> {
  readonly entry: State;
  through(block: number, state: State): State;
  keyOf(state: State): string;
}

/** Takes a walk through every block with every state that the wave can bring to it. */
export function walkPaths<State>(wave: KnownValues, walk: Walk<State>): void {
  const seen = new Map<string, Beliefs[]>();
  const queue: [block: number, Beliefs, State][] = [[0, new Map(), walk.entry]];
  for (const [block, arriving, state] of queue) {
    const key = `${block} ${walk.keyOf(state)}`;
    const variants = seen.get(key) ?? [];
    if (variants.some((variant) => implies(arriving, variant))) continue;
    const beliefs = variants.length < MOST_VARIANTS ? arriving : sharedWith(arriving, variants);
    seen.set(key, [...variants, beliefs]);
    const after = walk.through(block, state);
    for (const [next, believed] of waysOut(wave, block, beliefs)) queue.push([next, believed, after]);
  }
}

const reachedBy = remembered((wave: KnownValues) => {
  const reached = new Set<number>();
  walkPaths<unknown>(wave, { entry: undefined, through: (block) => reached.add(block), keyOf: () => "" });
  return reached;
});

export const canReach = (wave: KnownValues, { block }: Node): boolean => reachedBy(wave).has(block);
