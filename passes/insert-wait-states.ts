// Puts `s_nop`, `s_wait_alu` and the other cures before each instruction that comes too early on some path.

import type { Target } from "../isa/targets.js";
import { graphOf, type Node, replaceNodes } from "./dataflow/graph.js";
import { hazardFlow } from "./dataflow/hazard-flow.js";
import { solve } from "./dataflow/solve.js";
import { mapFunctions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import type { MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";

function insertWaitStates(fn: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const graph = graphOf(fn, target);
  const replacements = new Map<Node, MachineInstruction[]>();
  for (const { node, cure, message } of solve(graph, hazardFlow(graph, { purpose: "compile" }))) {
    const lines = cure.split("\n");
    const earlier = replacements.get(node)?.slice(0, -1) ?? [];
    replacements.set(node, [...earlier, ...lines.map((line) => context.assemble(line, fn)), node.machine]);
    context.explain(fn, `inserted ${lines.join(", ")}`, message, node.machine);
  }
  return replaceNodes(graph, replacements);
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) => mapFunctions(module, (fn) => insertWaitStates(fn, module.target, context)),
};
