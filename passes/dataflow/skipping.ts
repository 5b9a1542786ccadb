// The vector instructions that `s_setvskip` can make a wave pass over. They issue nothing, and count on no counter.

import { isSkippable } from "../../isa/semantics/vector-skip.js";
import { remembered } from "../remembered.js";
import { fixedMeaningOf } from "./actors.js";
import type { FlowGraph, Node } from "./graph.js";
import { KnownValues, NOTHING_KNOWN } from "./known-values.js";
import { solve } from "./solve.js";
import { writersIn } from "./writers.js";

const NEVER = "never";
export const ALWAYS = "always";
/** Paths with different conditions meet. */
const UNKNOWN = "unknown";

/** When instructions are skipped: one of the above, or a name for the bit that decides it. */
export type Skipping = string;

function skippingSetBy(node: Node, values: KnownValues): Skipping {
  const { facts } = node;
  const control = fixedMeaningOf(facts)?.control;
  const flag = control?.kind === "skip-vectors" ? values.evaluate(node, control.when) : undefined;
  if (flag !== undefined) return flag === 0 ? NEVER : ALWAYS;
  const writers = facts.reads.map(({ file, register }) => writersIn(values.graph).reaching(node, file, register));
  return JSON.stringify([facts.instruction.operands, writers.flat().map((writer) => writer?.id)]);
}

/** Those that may be skipped, with their conditions. */
export const skippedIn = remembered((graph: FlowGraph): ReadonlyMap<Node, Skipping> => {
  if (!graph.mode.target.hasVectorSkip || !graph.forms.some(({ traits }) => traits.setsVectorSkip)) return new Map();
  const setters = graph.nodes.filter(({ facts }) => facts.traits.setsVectorSkip);
  const values = new KnownValues(graph, { entry: NOTHING_KNOWN });
  const settings = new Map(setters.map((node) => [node, skippingSetBy(node, values)]));
  function transfer(nodes: readonly Node[], before: Skipping, skipped: [Node, Skipping][]): Skipping {
    let skipping = before;
    for (const node of nodes) {
      skipping = settings.get(node) ?? skipping;
      if (skipping !== NEVER && isSkippable(node.facts.instruction)) skipped.push([node, skipping]);
    }
    return skipping;
  }
  return new Map(solve(graph, { entry: NEVER, transfer, join: (a, b) => (a === b ? a : UNKNOWN) }));
});

export const isAlwaysSkipped = (graph: FlowGraph, node: Node): boolean => skippedIn(graph).get(node) === ALWAYS;

/** Whether `later` is sure to issue whenever `earlier` has. */
export function issuesWith(later: Node, earlier: Node | undefined, skipped: ReadonlyMap<Node, Skipping>): boolean {
  const skipping = skipped.get(later);
  return skipping === undefined || (skipping !== UNKNOWN && earlier !== undefined && skipped.get(earlier) === skipping);
}
