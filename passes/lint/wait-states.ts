import {
  type HazardState,
  hasHistory,
  INITIAL_STATE,
  needsWaitStates,
  STATE_AFTER_UNKNOWN_CODE,
} from "../../isa/wait-states/index.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { type HazardNote, hazardFlow } from "../dataflow/hazard-flow.js";
import { solve, witness } from "../dataflow/solve.js";
import { type CallGraph, remembered } from "./call-graph.js";
import { branchesOn, type Check, type Fault, relatedAs, siteOf } from "./fault.js";

const statesAtCallsOf = remembered((graph) => {
  const states = new Map<Node, HazardState>();
  solve(graph, hazardFlow(graph, { purpose: "check", atCall: (call, state) => states.set(call, state) }));
  return states;
});

/** On gfx12, the SGPRs that the VALU read in a direct caller are at risk in the callee too. */
function entryState(graph: FlowGraph, calls: CallGraph): HazardState {
  const callers = hasHistory(graph.mode) ? calls.callersOf(graph) : [];
  const states = callers.flatMap((site) => statesAtCallsOf(site.graph).get(site.node)?.withoutWindows() ?? []);
  return states.reduce((joined, state) => joined.union(state), INITIAL_STATE);
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  if (!needsWaitStates(graph.mode)) return [];
  const flow = hazardFlow(graph, { purpose: "check", entry: entryState(graph, calls) });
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
