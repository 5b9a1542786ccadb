// Narrows down the conventions that a function may follow, by what its instructions and its callers do.

import type { CallingConvention } from "../../../isa/code-object/types.js";
import { completes } from "../../../isa/counters/index.js";
import { isOwedAtReturn } from "../../../isa/rules/call-abi.js";
import type { FlowGraph } from "../../dataflow/graph.js";
import { operationsOfCaller } from "../../dataflow/operations.js";

/** How the other functions of its module use a function. */
export interface Uses {
  readonly isCalled: boolean;
  readonly isJumpedTo: boolean;
  /** Whether it ends in a jump to a function that returns. */
  readonly jumpsToReturning: boolean;
}

export const returns = ({ jumps }: FlowGraph): boolean => jumps.some(({ machine }) => machine.flow?.kind === "return");

/** A compiled shader may begin with a wait of its own, but seldom for all that a caller can leave. */
function waitsForCaller({ nodes, mode }: FlowGraph, isCompiled: boolean): boolean {
  if (!isCompiled) return nodes[0]?.facts.wait !== undefined;
  const end = nodes.findIndex(({ facts }) => !facts.wait);
  const waits = nodes.slice(0, end < 0 ? undefined : end).map(({ facts }) => facts.wait);
  return operationsOfCaller(mode.target)
    .filter(({ event }) => isOwedAtReturn(event))
    .every(({ event }) => waits.some((wait) => wait && completes(wait, event, 0)));
}

/**
 * A function that nothing enters, that never returns and that does not wait for a caller is taken for a shader, since
 * that makes the fewest demands on it.
 */
export function fittingConventions(
  graph: FlowGraph,
  claimed: readonly CallingConvention[],
  { isCalled, isJumpedTo, jumpsToReturning }: Uses,
  isCompiled: boolean,
): readonly CallingConvention[] {
  if (claimed.length === 1) return claimed;
  const mayNeverReturn = !isCalled && !returns(graph);
  const mayStartWave = mayNeverReturn && !isJumpedTo && claimed.includes("shader");
  if (mayStartWave && !waitsForCaller(graph, isCompiled)) return ["shader"];
  const mayChain = mayNeverReturn && !jumpsToReturning;
  return claimed.filter((convention) => convention !== "shader" && (convention !== "chain" || mayChain));
}
