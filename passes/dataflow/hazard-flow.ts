import {
  type Hazard,
  type HazardState,
  INITIAL_STATE,
  STATE_AFTER_UNKNOWN_CODE,
  stepPrepared,
} from "../../isa/wait-states/index.js";
import { isEntryPoint } from "../ir/module.js";
import type { CounterOptions } from "./counter-flow.js";
import type { FlowGraph, Node } from "./graph.js";
import type { Analysis } from "./solve.js";

/** The `producer` of the hazard is the id of a node. */
export interface HazardNote extends Hazard {
  readonly node: Node;
}

interface HazardOptions extends Pick<CounterOptions, "purpose" | "paths"> {
  readonly entry?: HazardState;
  /** Told the state in which each call or tail call leaves the function, at every visit. */
  readonly atCall?: (call: Node, state: HazardState) => void;
}

/** Runs the wait-state automaton over all paths at once. */
export function hazardFlow(
  graph: FlowGraph,
  { purpose, paths, entry, atCall }: HazardOptions,
): Analysis<HazardState, HazardNote> {
  const context = { ...graph.mode, cautious: purpose === "compile" };
  return {
    entry: entry ?? (context.cautious && !isEntryPoint(graph.fn) ? STATE_AFTER_UNKNOWN_CODE : INITIAL_STATE),
    join: (a, b) => (paths === "every" ? a.intersection(b) : a.union(b)),
    transfer(nodes, before, notes) {
      let state = before;
      for (const node of nodes) {
        const transition = stepPrepared(state, node.facts.hazards, node.id, context);
        for (const hazard of transition.hazards) notes.push({ ...hazard, node });
        state = transition.state;
        if (atCall && node.facts.hazards.traits.is.leavesFunction) atCall(node, state);
      }
      return state;
    },
  };
}
