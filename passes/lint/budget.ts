import type { Kernel } from "../../isa/code-object/types.js";
import {
  ALL_RIVALS,
  excessesOf,
  type RegisterLimit,
  registerLimits,
  rivalsIn,
} from "../../isa/rules/register-budget.js";
import { type FlowGraph, type Node, reachedNodesOf, registerCountsOf } from "../dataflow/graph.js";
import { isAlwaysSkipped } from "../dataflow/skipping.js";
import { isEntryPoint } from "../ir/module.js";
import { remembered } from "../remembered.js";
import type { CallGraph } from "./call-graph.js";
import { type Check, type Fault, type LintSettings, relatedAs, siteOf } from "./fault.js";

const usageOf = remembered(registerCountsOf);

function limitsOf(kernel: Kernel, reached: readonly FlowGraph[]): RegisterLimit[] {
  const distinct = new Set(reached.flatMap(({ nodes }) => nodes.map(({ facts }) => facts)));
  const named = [...distinct].flatMap(({ reads, writes }) => reads.concat(writes));
  return registerLimits(kernel, reached[0].mode.target, rivalsIn(named));
}

/** PAL's metadata has room for one entry point of each stage. Of several, it may give one's name with another's counts. */
const hasUnlistedEntry = ({ graphs }: CallGraph): boolean => graphs.some(({ fn }) => isEntryPoint(fn) && !fn.kernel);

function run(root: FlowGraph, calls: CallGraph, { strict }: LintSettings): Fault[] {
  const { kernel } = root.fn;
  if (!kernel || (calls.module.abi === "pal" && hasUnlistedEntry(calls))) return [];
  // A shader that jumps to a chain function hands the wave over, with whatever registers the driver gave it.
  const handsOver = (from: FlowGraph, { machine }: Node): boolean =>
    from === root && root.fn.kind === "shader" && machine.flow?.kind === "tail-call";
  const reached = calls.reachedFrom(root, (from, call) => !handsOver(from, call));
  const breaking = (limits: readonly RegisterLimit[]): FlowGraph[] =>
    reached.filter((graph) => excessesOf(usageOf(graph), limits).some((excess) => strict || !excess.strict));
  if (breaking(registerLimits(kernel, root.mode.target, ALL_RIVALS)).length === 0) return [];

  const limits = limitsOf(kernel, reached);
  const byCause = new Map<string, Fault>();
  for (const graph of breaking(limits)) {
    const call = calls.callersOf(graph).find((site) => reached.includes(site.graph));
    const related = call ? relatedAs("call", call.graph, call.node) : [];
    for (const node of reachedNodesOf(graph)) {
      if (!limits.some(({ bank, count }) => node.facts.counts[bank] > count) || isAlwaysSkipped(graph, node)) continue;
      for (const { cause, ...found } of excessesOf(node.facts.counts, limits)) {
        if (!byCause.has(cause)) byCause.set(cause, { ...found, at: siteOf(graph, node), related, certain: true });
      }
    }
  }
  return [...byCause.values()];
}

export const BUDGET: Check = { rules: ["register-budget"], run };
