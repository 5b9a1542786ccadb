// A wave that ends with stores pending keeps its VGPRs until they complete. From gfx11 on it can give them up first,
// so that the next wave starts sooner. The message frees the wave's scratch too, so no store to that may be pending.

import { STORE_COUNTER } from "../isa/counters/index.js";
import { occupancyOf } from "../isa/occupancy.js";
import type { Target } from "../isa/targets.js";
import { CounterFlow, type CounterNote } from "./dataflow/counter-flow.js";
import { type FlowGraph, graphOf, type Node, registerCountsOf, replaceNodes } from "./dataflow/graph.js";
import { solve } from "./dataflow/solve.js";
import { mapFunctions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import { type MachineFunction, makesCalls } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";

/** The hardware needs one instruction between the last store and the message. */
const RELEASE = ["s_nop 0", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"];
/** A wave that allocates its VGPRs as it runs must give them back in the same way. */
const DYNAMIC_RELEASE = ["s_alloc_vgpr 0"];

function isLimitedByVgprs(graph: FlowGraph): boolean {
  const { target, waveSize } = graph.mode;
  return occupancyOf({ vgprs: registerCountsOf(graph).VGPR }, target, waveSize).limitedBy === "vgprs";
}

/** Why no end of the function gets the message, if so. */
function objectionToFunction(graph: FlowGraph): string | undefined {
  const { fn } = graph;
  if (fn.kind === "callable") return "a callable function cannot know what its callers left pending";
  if (fn.attributes.optnone !== undefined) return "the function is not optimized";
  if (!makesCalls(fn) && !isLimitedByVgprs(graph)) return "VGPRs do not limit the occupancy";
  return undefined;
}

function objectionToEnd({ board }: CounterNote): string | undefined {
  const stores = board.filter(({ operation }) => operation.event.counter === STORE_COUNTER);
  if (stores.length === 0) return "no store is pending";
  return stores.some(({ operation }) => operation.scratch !== "no") ? "a store to scratch may be pending" : undefined;
}

function isReleased({ id }: Node, { nodes }: FlowGraph): boolean {
  const previous = nodes[id - 1]?.facts;
  return previous !== undefined && (previous.releasesVgprs || previous.traits.allocatesVgprs);
}

function releaseVgprs(fn: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const graph = graphOf(fn, target);
  const isDynamic = fn.dynamicVgprBlock !== undefined;
  const general = objectionToFunction(graph);
  const replacements = new Map<Node, MachineInstruction[]>();
  for (const note of solve(graph, new CounterFlow(graph, { purpose: "compile" }))) {
    const { node } = note;
    if (node.machine.flow?.kind !== "end" || !node.facts.traits.endsWave) continue;
    if (isReleased(node, graph)) continue;
    const objection = isDynamic ? undefined : (general ?? objectionToEnd(note));
    if (objection) {
      context.explain(fn, "kept the VGPRs", objection, node.machine);
      continue;
    }
    const lines = isDynamic ? DYNAMIC_RELEASE : RELEASE;
    const reason = isDynamic ? "VGPRs are allocated dynamically" : "stores are pending, and none of them to scratch";
    replacements.set(node, [...lines.map((line) => context.assemble(line, fn)), node.machine]);
    context.explain(fn, `inserted ${lines.join(", ")}`, reason, node.machine);
  }
  return replaceNodes(graph, replacements);
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) =>
    module.target.releasesVgprs ? mapFunctions(module, (fn) => releaseVgprs(fn, module.target, context)) : module,
};
