import { skippedForm } from "../../isa/semantics/vector-skip.js";
import { isParameterLoad } from "../../isa/wait-states/footprint.js";
import {
  type Hazard,
  HazardAutomaton,
  type HazardState,
  Prepared,
  STATE_AFTER_UNKNOWN_CODE,
  STATE_AT_CALL,
  STATE_AT_LAUNCH,
  xnackOf,
} from "../../isa/wait-states/index.js";
import { isEntryPoint } from "../ir/module.js";
import { mayBeMisaligned } from "./alignment.js";
import type { FlowGraph, Node } from "./graph.js";
import { ALWAYS, skippedIn } from "./skipping.js";
import type { Analysis } from "./solve.js";

/** The `producer` of the hazard is the id of a node. */
export interface HazardNote extends Hazard {
  readonly node: Node;
}

export interface HazardOptions {
  /** The target with its features, as in "gfx90a:xnack-". */
  readonly targetId: string;
  readonly strict: boolean;
  /** Set by a tool that inserts the cures. */
  readonly inserts?: boolean;
  readonly allocatedVgprs: () => number;
  /** Whether a hazard must lie on some path, which is the default, or on every one. */
  readonly paths?: "some" | "every";
  readonly entry?: HazardState;
  /** Told the state in which each call or tail call leaves the function, at every visit. */
  readonly atCall?: (call: Node, state: HazardState) => void;
}

/** What a function starts from if nothing is known of its callers. */
export const plainEntryState = ({ fn }: FlowGraph): HazardState => (isEntryPoint(fn) ? STATE_AT_LAUNCH : STATE_AT_CALL);

export function automatonFor(graph: FlowGraph, options: HazardOptions): HazardAutomaton {
  const { targetId, strict, inserts = false, allocatedVgprs } = options;
  const { target, waveSize } = graph.mode;
  const xnack = xnackOf(target, targetId);
  const loadsParameters = graph.forms.some(({ sample }) => isParameterLoad({ instruction: sample }));
  return new HazardAutomaton({ target, waveSize, xnack, loadsParameters, strict, inserts, allocatedVgprs });
}

/** Runs the hazard automaton over all paths at once. */
export function hazardFlow(graph: FlowGraph, options: HazardOptions): Analysis<HazardState, HazardNote> {
  const { inserts = false, paths, entry, atCall } = options;
  const automaton = automatonFor(graph, options);
  const applies = ({ needsMisalignment }: Hazard, node: Node): boolean =>
    !needsMisalignment || (paths !== "every" && mayBeMisaligned(graph, node));
  const skipped = skippedIn(graph);
  function preparedOf(node: Node): Prepared {
    const { instruction, hazards } = node.facts;
    // A copy that stays in MIR has no hazards yet: they depend on what it becomes.
    if (node.machine.mir?.opcode === "COPY") return new Prepared(instruction, graph.mode, { reads: [], writes: [] });
    return skipped.get(node) === ALWAYS ? new Prepared(skippedForm(instruction), graph.mode) : hazards;
  }
  return {
    entry: entry ?? (inserts && !isEntryPoint(graph.fn) ? STATE_AFTER_UNKNOWN_CODE : plainEntryState(graph)),
    join: (a, b) => (paths === "every" ? a.intersection(b) : a.union(b)),
    transfer(nodes, before, notes) {
      let state = before;
      for (const node of nodes) {
        const transition = automaton.step(state, preparedOf(node), node.id);
        for (const hazard of transition.hazards) if (applies(hazard, node)) notes.push({ ...hazard, node });
        state = transition.state;
        if (atCall && node.facts.hazards.footprint.leavesFunction) atCall(node, state);
      }
      return state;
    },
  };
}
