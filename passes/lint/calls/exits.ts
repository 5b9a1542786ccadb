import type { Node } from "../../dataflow/graph.js";
import { leavesFunction } from "../../ir/instruction.js";
import type { CallGraph } from "../call-graph.js";

/** Whether an instruction is a return, or a tail call of a function that may return. Only then is anything owed. */
export function returnsInTheEnd(node: Node, calls: CallGraph): boolean {
  const { flow } = node.machine;
  if (flow?.kind !== "tail-call") return flow?.kind === "return";
  // The functions of a graphics pipeline also jump to chain functions, which never return.
  if (calls.module.abi === "pal") return false;
  return calls.calleeOf(node)?.nodes.some(({ machine }) => leavesFunction(machine)) ?? true;
}
