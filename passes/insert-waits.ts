// Gives each instruction of assembly the weakest wait that it needs. Waits that are already there may order memory for
// other waves, so they stay, and a new wait merges with those just before it. MIR goes to `mir-waits/`.

import { combineWaits, EMPTY_WAIT, type Wait, waitText } from "../isa/counters/index.js";
import type { Target } from "../isa/targets.js";
import { CounterFlow, type CounterNote } from "./dataflow/counter-flow.js";
import { isPlainWait } from "./dataflow/facts.js";
import { type FlowGraph, graphOf, type Node, replaceNodes } from "./dataflow/graph.js";
import { describeNeeds } from "./dataflow/needs.js";
import { solve } from "./dataflow/solve.js";
import { mapFunctions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import type { MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";
import { withoutSubroutines } from "./ir/subroutines.js";
import { insertLlvmWaits } from "./mir-waits/index.js";
import { settingOf } from "./mir-waits/setting.js";

/** Neighbouring waits, and last the instruction after them if it needs one more. */
function runsOf(notes: readonly CounterNote[]): CounterNote[][] {
  const runs: CounterNote[][] = [];
  for (const note of notes) {
    if (!isPlainWait(note.node.facts) && note.needs.length === 0) continue;
    const run = runs.at(-1);
    const last = run?.at(-1)?.node;
    const isOpen = last && isPlainWait(last.facts);
    const follows = isOpen && last.block === note.node.block && last.id + 1 === note.node.id;
    if (run && follows) run.push(note);
    else runs.push([note]);
  }
  return runs;
}

const waitOwedBy = ({ node: { facts }, missing }: CounterNote): Wait =>
  facts.wait && isPlainWait(facts) ? facts.wait : missing;

/** The instructions that take the place of some nodes of a run. */
function rewriteRun(
  run: readonly CounterNote[],
  graph: FlowGraph,
  context: PassContext,
): [Node, MachineInstruction[]][] {
  const { fn, mode } = graph;
  const { node: last, needs, missing } = run[run.length - 1];
  if (needs.length === 0) return [];

  const added = waitText(missing, mode.target);
  const merged = waitText(run.map(waitOwedBy).reduce(combineWaits, EMPTY_WAIT), mode.target);
  const assemble = (texts: readonly string[]) => texts.map((text) => context.assemble(text, fn));
  const reason = describeNeeds(needs, mode.target);

  if (merged.length === run.length - 1 + added.length) {
    const at = needs.some(({ kind }) => kind === "entry") ? run[0].node : last;
    context.explain(fn, `inserted ${added.join(", ")}`, reason, last.machine);
    return [[at, [...assemble(added), at.machine]]];
  }
  context.explain(fn, `merged into ${merged.join(", ")}`, reason, last.machine);
  return run.map(({ node }) => [node, node === last ? [...assemble(merged), last.machine] : []]);
}

function insertWaits(fn: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const graph = graphOf(fn, target);
  const runs = runsOf(solve(graph, new CounterFlow(graph, { purpose: "compile", notesWaits: true })));
  return replaceNodes(graph, new Map(runs.flatMap((run) => rewriteRun(run, graph, context))));
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) =>
    mapFunctions(module, (fn) =>
      fn.mir
        ? insertLlvmWaits(settingOf(fn, module, context))
        : insertWaits(withoutSubroutines(fn, module), module.target, context),
    ),
};
