// Puts `s_nop`, `s_wait_alu` and the other cures before each instruction that comes too early on some path.

import { unsupported } from "../isa/errors.js";
import { type FlowGraph, graphOf, type Node, registerCountsOf, replaceNodes } from "./dataflow/graph.js";
import { type HazardNote, hazardFlow } from "./dataflow/hazard-flow.js";
import { solve } from "./dataflow/solve.js";
import { withCuresOfLlvm } from "./insert-wait-states/like-llvm.js";
import { cullsAtBoundaries } from "./insert-wait-states/sgpr-reads.js";
import { mapFunctions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import type { MachineFunction, MachineModule } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";
import { withoutSubroutines } from "./ir/subroutines.js";
import { withAmountMoved } from "./move-shift-amount.js";

/** The registers may yet be counted, so the wave is taken to have no more than the function names. */
function hazardsOf(graph: FlowGraph, module: MachineModule): HazardNote[] {
  const { targetId } = module;
  // A function that culls counts on its callers and callees to do the same.
  const inserts = !cullsAtBoundaries(graph.fn, module);
  const allocatedVgprs = () => registerCountsOf(graph).VGPR;
  return solve(graph, hazardFlow(graph, { targetId, strict: true, inserts, allocatedVgprs }));
}

/** A fault within an instruction is mended by rewriting it, or refused. One that is only a suspicion is left alone. */
function withFlawsMended(graph: FlowGraph, flaws: readonly HazardNote[], context: PassContext): MachineFunction {
  const { fn } = graph;
  const replacements = new Map<Node, MachineInstruction[]>();
  for (const { node, kind, message, advice } of flaws) {
    const lines = kind === "shift-amount" ? withAmountMoved(node.facts, (real) => context.print(real, fn)) : undefined;
    if (!lines) {
      const instruction = context.print(node.machine, fn);
      throw unsupported(`no wait state cures ${instruction} in ${fn.name}: ${message}; ${advice}`);
    }
    replacements.set(
      node,
      lines.map((line) => context.assemble(line, fn)),
    );
    context.explain(fn, `rewrote it as ${lines.join(", ")}`, message, node.machine);
  }
  return replaceNodes(graph, replacements);
}

function withCures(graph: FlowGraph, hazards: readonly HazardNote[], context: PassContext): MachineFunction {
  const { fn } = graph;
  const replacements = new Map<Node, MachineInstruction[]>();
  for (const { node, cure, message } of hazards) {
    const earlier = replacements.get(node)?.slice(0, -1) ?? [];
    replacements.set(node, [...earlier, ...cure.map((line) => context.assemble(line, fn)), node.machine]);
    context.explain(fn, `inserted ${cure.join(", ")}`, message, node.machine);
  }
  return replaceNodes(graph, replacements);
}

/** What is inserted can be a producer itself, so this goes on until nothing is left. */
function insertWaitStates(fn: MachineFunction, module: MachineModule, context: PassContext): MachineFunction {
  const graph = graphOf(fn, module.target);
  const hazards = hazardsOf(graph, module);
  // LLVM takes MIR with a fault that no rewriting mends, and so does this.
  const isDue = ({ kind, strict, needsMisalignment }: HazardNote): boolean =>
    fn.mir ? kind === "shift-amount" : !strict && !needsMisalignment;
  const flaws = hazards.filter((hazard) => hazard.advice && isDue(hazard));
  if (flaws.length > 0) return insertWaitStates(withFlawsMended(graph, flaws, context), module, context);
  const curable = hazards.filter(({ cure }) => cure.length > 0);
  if (curable.length > 0) return insertWaitStates(withCures(graph, curable, context), module, context);
  for (const { node, message, advice } of hazards)
    context.explain(fn, "left as it is", `${message}; ${advice}`, node.machine);
  return fn;
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) =>
    mapFunctions(module, (fn) => {
      const plain = withoutSubroutines(fn, module);
      return insertWaitStates(fn.mir ? withCuresOfLlvm(plain, module, context) : plain, module, context);
    }),
};
