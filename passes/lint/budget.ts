import type { Kernel } from "../../isa/code-object/types.js";
import { registerName, VCC } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import { type Bank, countsOf } from "../dataflow/facts.js";
import { type FlowGraph, findReachable, type Node, registerCountsOf } from "../dataflow/graph.js";
import { type CallGraph, remembered } from "./call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "./fault.js";

/** How many registers of a bank a kernel may use, and who says so. */
interface Limit {
  readonly bank: Bank;
  readonly count: number;
  readonly source: string;
  readonly certain: boolean;
}

/** VCC, XNACK_MASK and FLAT_SCRATCH, which gfx942 always keeps after the SGPRs. */
const ALL_SPECIAL_SGPRS = 6;
const VCC_SGPRS = 2;

const usageOf = remembered(registerCountsOf);

const namesVcc = remembered(({ nodes }) =>
  nodes.some(({ facts }) => facts.writes.some(({ file, register }) => file === "scalar" && register === VCC)),
);

function limitsOf({ descriptor, metadata, shader }: Kernel, target: Target, usesVcc: boolean): Limit[] {
  const limit = (bank: Bank, count: number | undefined, source: string, reserved = 0, certain = true): Limit[] =>
    count === undefined ? [] : [{ bank, count: Math.max(0, count - reserved), source, certain }];
  const reservesAll = target.generation === 9 && target.scratch === "architected";
  const special = reservesAll ? ALL_SPECIAL_SGPRS : usesVcc && target.generation === 9 ? VCC_SGPRS : 0;
  const { vgprs, accumOffset, sgprs } = descriptor;
  const vectorLimits = [
    ...limit("VGPR", accumOffset ?? vgprs, accumOffset === undefined ? "descriptor" : "accum_offset"),
    ...limit("VGPR", metadata?.vgprCount, "metadata"),
    ...limit("AGPR", vgprs, "descriptor", accumOffset),
    ...limit("AGPR", metadata?.agprCount, "metadata"),
  ];
  return [
    ...(shader?.dynamicVgprBlock ? [] : vectorLimits),
    ...limit("SGPR", sgprs, "descriptor", special),
    ...limit("SGPR", metadata?.sgprCount, "metadata"),
    // Whoever wrote the count by hand may have left the special registers out of it.
    ...limit("SGPR", metadata?.sgprCount, "metadata", special, false),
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
      message: `${name} is beyond the ${count} ${bank}s that the ${source} of ${kernel.fn.name} allows`,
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
  const limits = limitsOf(kernel, graph.mode.target, usesVcc).toSorted((a, b) => a.count - b.count);
  return (["VGPR", "AGPR", "SGPR"] as const).flatMap((bank) => {
    const faults = limits.flatMap((limit) => (limit.bank === bank && faultFor(graph, reached, limit, calls)) || []);
    return faults.slice(0, 1).map((first) => ({ ...first, certain: faults.some(({ certain }) => certain) }));
  });
}

export const BUDGET: Check = { rules: ["register-budget"], run };
