import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { leavesFunction } from "../../ir/instruction.js";
import type { CallGraph } from "../call-graph.js";

/** Whether an instruction is a return, or a tail call of a function that may return. Only then is a caller owed anything. */
export function returnsInTheEnd(graph: FlowGraph, node: Node, calls: CallGraph): boolean {
  const { flow } = node.machine;
  if (flow?.kind !== "tail-call") return flow?.kind === "return";
  if (calls.conventionsOf(graph).includes("chain")) return false;
  return calls.calleeOf(node)?.jumps.some(({ machine }) => leavesFunction(machine)) ?? true;
}
