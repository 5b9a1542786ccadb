import { BANKS, type RegisterLimit, registerLimits } from "../../isa/register-budget.js";
import { registerName, VCC } from "../../isa/registers.js";
import { countsOf } from "../dataflow/facts.js";
import { type FlowGraph, findReachable, type Node, registerCountsOf } from "../dataflow/graph.js";
import { type CallGraph, remembered } from "./call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "./fault.js";

interface Limit extends RegisterLimit {
  readonly certain: boolean;
}

const usageOf = remembered(registerCountsOf);

const namesVcc = remembered(({ nodes }) =>
  nodes.some(({ facts }) => facts.writes.some(({ file, register }) => file === "scalar" && register === VCC)),
);

/** Whoever wrote `.sgpr_count` by hand may have left the special registers out of it. */
function withCertainty(limit: RegisterLimit): Limit[] {
  if (limit.source !== ".sgpr_count" || limit.special === 0) return [{ ...limit, certain: true }];
  return [
    { ...limit, certain: false },
    { ...limit, count: limit.count + limit.special, certain: true },
  ];
}

function faultFor(kernel: FlowGraph, reached: readonly FlowGraph[], limit: Limit, calls: CallGraph): Fault | undefined {
  const { bank, count, source, certain } = limit;
  const excessOf = ({ facts }: Node) =>
    [...facts.writes, ...facts.reads].find((range) => countsOf([range])[bank] > count);
  for (const graph of reached.filter((candidate) => usageOf(candidate)[bank] > count)) {
    const node = findReachable(graph, (candidate) => excessOf(candidate) !== undefined);
    const range = node && excessOf(node);
    if (!node || !range) continue;
    const call = calls.callersOf(graph).find((site) => reached.includes(site.graph));
    const needed = Math.max(...reached.map((each) => usageOf(each)[bank]));
    const name = registerName(range.file, range.register, range.count);
    return {
      rule: "register-budget",
      message: `${name} is beyond the ${count} ${bank}s that ${source} of ${kernel.fn.name} allows`,
      at: siteOf(graph, node),
      related: call ? relatedAs("call", call.graph, call.node) : [],
      fix: `declare ${needed} ${bank}s`,
      certain,
    };
  }
  return undefined;
}

/** One wrong count spoils many instructions, so each bank gives one fault: the first, against the lowest limit. */
function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  const { kernel } = graph.fn;
  if (!kernel) return [];
  // A shader that jumps to a chain function hands the wave over, with whatever registers the driver gave it.
  const reached = kernel.shader ? [graph] : calls.reachedFrom(graph);
  const usesVcc = reached.some(namesVcc);
  const limits = registerLimits(kernel, graph.mode.target, usesVcc).flatMap(withCertainty);
  return BANKS.flatMap((bank) => {
    const faults = limits.flatMap((limit) => (limit.bank === bank && faultFor(graph, reached, limit, calls)) || []);
    return faults.slice(0, 1).map((first) => ({ ...first, certain: faults.some(({ certain }) => certain) }));
  });
}

export const BUDGET: Check = { rules: ["register-budget"], run };
