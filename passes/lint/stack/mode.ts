import { isStackRegister, usesBufferScratch } from "../../../isa/rules/stack.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { MachineModule } from "../../ir/module.js";

/** How the functions of a module reach scratch. Code that has no frames may not show it. */
export type ScratchMode = "buffer" | "flat" | "unknown";

const isFlatScratch = ({ facts }: Node): boolean => facts.instruction.format === "scratch";

function isBufferOnStack({ facts: { instruction } }: Node): boolean {
  const { offset } = instruction.operands;
  return instruction.format === "mubuf" && offset?.kind === "scalar" && isStackRegister(offset.register);
}

/** The mode is one for a whole compilation. HSA's kernels record it, and otherwise the instructions tell. */
export function scratchModeOf(graphs: readonly FlowGraph[], { target, abi }: MachineModule): ScratchMode {
  const kernels = graphs.flatMap(({ fn }) => (abi === "hsa" && fn.kernel) || []);
  if (kernels.length > 0) return kernels.some((kernel) => usesBufferScratch(kernel, target)) ? "buffer" : "flat";
  const has = (test: (node: Node) => boolean): boolean => graphs.some(({ accesses }) => accesses.some(test));
  if (target.scratch !== "buffer" || has(isFlatScratch)) return "flat";
  return abi === "hsa" || has(isBufferOnStack) ? "buffer" : "unknown";
}
