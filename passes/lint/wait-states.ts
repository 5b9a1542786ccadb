import { keepsHistory } from "../../isa/wait-states/history.js";
import { type HazardState, STATE_AFTER_UNKNOWN_CODE, summarize } from "../../isa/wait-states/index.js";
import { type FlowGraph, type Node, registerCountsOf } from "../dataflow/graph.js";
import { type HazardNote, type HazardOptions, hazardFlow, plainEntryState } from "../dataflow/hazard-flow.js";
import { screenedHazards } from "../dataflow/hazard-screen.js";
import { solve, witness } from "../dataflow/solve.js";
import type { CallGraph } from "./call-graph.js";
import { branchesOn, type Check, type Fault, type LintSettings, relatedAs, siteOf } from "./fault.js";

/** The least that a kernel gives the function. With no such kernel, what the function itself needs. */
function allocatedVgprs(graph: FlowGraph, calls: CallGraph): number {
  if (graph.fn.kernel) return graph.fn.kernel.descriptor.vgprs;
  const kernels = calls.graphs.filter((root) => root.fn.kernel && calls.reachedFrom(root).includes(graph));
  if (kernels.length > 0) return Math.min(...kernels.map((kernel) => allocatedVgprs(kernel, calls)));
  const { VGPR, AGPR } = registerCountsOf(graph);
  return VGPR + AGPR;
}

export const hazardOptionsOf = (graph: FlowGraph, calls: CallGraph, strict: boolean): HazardOptions => ({
  targetId: calls.module.targetId,
  strict,
  allocatedVgprs: () => allocatedVgprs(graph, calls),
});

const statesAtCalls = new WeakMap<FlowGraph, Map<Node, HazardState>>();

function statesAtCallsOf(graph: FlowGraph, calls: CallGraph): Map<Node, HazardState> {
  const known = statesAtCalls.get(graph);
  if (known) return known;
  const states = new Map<Node, HazardState>();
  const atCall = (call: Node, state: HazardState) => states.set(call, state);
  solve(graph, hazardFlow(graph, { ...hazardOptionsOf(graph, calls, false), atCall }));
  statesAtCalls.set(graph, states);
  return states;
}

/** What the wave remembers in a direct caller, such as the SGPRs that the VALU has read, holds in the callee too. */
function entryState(graph: FlowGraph, calls: CallGraph): HazardState {
  const { target } = graph.mode;
  const callers = keepsHistory(target) ? calls.callersOf(graph) : [];
  const states = callers.flatMap((site) => statesAtCallsOf(site.graph, calls).get(site.node)?.withoutWindows() ?? []);
  return states.reduce((joined, state) => joined.union(state), plainEntryState(graph));
}

function byNode(notes: readonly HazardNote[]): HazardNote[][] {
  const groups = new Map<Node, HazardNote[]>();
  for (const note of notes) groups.set(note.node, [...(groups.get(note.node) ?? []), note]);
  return [...groups.values()];
}

function run(graph: FlowGraph, calls: CallGraph, settings: LintSettings): Fault[] {
  const options = hazardOptionsOf(graph, calls, settings.strict);
  const entry = entryState(graph, calls);
  const screened = screenedHazards(graph, options, entry);
  if (screened?.length === 0) return [];
  // A load that may be misaligned has no producer and is never certain, so the screen has said all.
  const isSettled = screened?.every(({ needsMisalignment }) => needsMisalignment) === true;
  const flow = hazardFlow(graph, { ...options, entry });
  const notes = screened && isSettled ? screened : solve(graph, flow);
  if (notes.length === 0) return [];

  /** The branches from a producer to the instruction that comes too early. */
  function pathTo(node: Node, producer: number | undefined): Fault["path"] {
    if (producer === undefined) return [];
    const { block } = graph.nodes[producer];
    if (block === node.block && producer < node.id) return [];
    const shows = (note: HazardNote): boolean => note.node === node && note.producer === producer;
    return branchesOn(graph, witness(graph, flow, { block, state: STATE_AFTER_UNKNOWN_CODE }, shows));
  }

  const onEveryPath = isSettled ? [] : solve(graph, hazardFlow(graph, { ...options, paths: "every" }));
  const unavoidable = new Set(onEveryPath.map(({ node, strict }) => `${node.id} ${strict}`));
  return byNode(notes).map((hazards) => {
    const { node, kind, otherKinds, strict, message, fix, producer, producers } = summarize(hazards);
    return {
      rule: "wait-states",
      kind,
      otherKinds,
      strict,
      message,
      at: siteOf(graph, node),
      related: producers.flatMap((id) => relatedAs("producer", graph, graph.nodes[id])),
      fix,
      certain: unavoidable.has(`${node.id} ${strict}`),
      path: pathTo(node, producer),
    };
  });
}

export const WAIT_STATES: Check = { rules: ["wait-states"], run };
