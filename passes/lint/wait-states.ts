import { needsWaitStates, STATE_AFTER_UNKNOWN_CODE } from "../../isa/wait-states/index.js";
import type { FlowGraph } from "../dataflow/graph.js";
import { type HazardNote, hazardFlow } from "../dataflow/hazard-flow.js";
import { solve, witness } from "../dataflow/solve.js";
import { branchesOn, type Check, type Fault, relatedAs, siteOf } from "./fault.js";

function run(graph: FlowGraph): Fault[] {
  if (!needsWaitStates(graph.mode)) return [];
  const flow = hazardFlow(graph, { purpose: "check" });
  const notes = solve(graph, flow);
  if (notes.length === 0) return [];

  const onEveryPath = solve(graph, hazardFlow(graph, { purpose: "check", paths: "every" }));
  const unavoidable = new Set(onEveryPath.map(({ node }) => node));
  return notes.map(({ node, producer, message, cure }) => {
    const start = { block: graph.nodes[producer].block, state: STATE_AFTER_UNKNOWN_CODE };
    const shows = (note: HazardNote): boolean => note.node === node && note.producer === producer;
    return {
      rule: "wait-states",
      message,
      at: siteOf(graph, node),
      related: relatedAs("producer", graph, graph.nodes[producer]),
      fix: cure,
      certain: unavoidable.has(node),
      path:
        start.block === node.block && producer < node.id ? [] : branchesOn(graph, witness(graph, flow, start, shows)),
    };
  });
}

export const WAIT_STATES: Check = { rules: ["wait-states"], run };
