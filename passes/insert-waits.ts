// Gives each instruction the weakest wait that it needs. Waits that are already there may order memory for other
// waves, so they stay, and a new wait merges with those just before it. Only a soft wait may be weakened.

import {
  combineWaits,
  EMPTY_WAIT,
  LOAD_COUNTER,
  loadsIntoLds,
  NO_WAIT,
  type Wait,
  waitFor,
  waitText,
} from "../isa/counters/index.js";
import type { Target } from "../isa/targets.js";
import { CounterFlow, type CounterNote } from "./dataflow/counter-flow.js";
import { isPlainWait } from "./dataflow/facts.js";
import { type FlowGraph, graphOf, type Node, replaceNodes } from "./dataflow/graph.js";
import { describeNeeds } from "./dataflow/needs.js";
import { solve } from "./dataflow/solve.js";
import { mapFunctions, rewriteInstructions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import { instructionsOf, type MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";
import { withoutSubroutines } from "./ir/subroutines.js";

/** A fence asks for the wave's direct loads into LDS with a pseudo of its own. */
function withSoftWaitsForDirectLoads(fn: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const hasDirectLoads = instructionsOf(fn).some(({ real }) => real && loadsIntoLds(real));
  const texts = hasDirectLoads ? waitText(waitFor(LOAD_COUNTER, 0), target) : [];
  return rewriteInstructions(fn, ({ mir }) =>
    mir?.opcode === "S_WAITCNT_lds_direct"
      ? texts.map((text) => ({ ...context.assemble(text, fn), isSoftWait: true }))
      : undefined,
  );
}

/** Neighbouring waits, and last the instruction after them if it needs one more. */
function runsOf(notes: readonly CounterNote[]): CounterNote[][] {
  const runs: CounterNote[][] = [];
  for (const note of notes) {
    if (!isPlainWait(note.node.facts) && note.needs.length === 0) continue;
    const run = runs.at(-1);
    const last = run?.at(-1)?.node;
    const isOpen = last && isPlainWait(last.facts) && !last.machine.isInlineAssembly;
    const follows = isOpen && last.block === note.node.block && last.id + 1 === note.node.id;
    if (run && follows && !note.node.machine.isInlineAssembly) run.push(note);
    else runs.push([note]);
  }
  return runs;
}

function waitOwedBy({ node, board, missing }: CounterNote): Wait {
  const { wait } = node.facts;
  if (!wait || !isPlainWait(node.facts)) return missing;
  if (!node.machine.isSoftWait) return wait;
  const isPending = (counter: number): boolean => board.some(({ operation }) => operation.event.counter === counter);
  return wait.map((count, counter) => (isPending(counter) ? count : NO_WAIT));
}

/** The instructions that take the place of some nodes of a run. */
function rewriteRun(
  run: readonly CounterNote[],
  graph: FlowGraph,
  context: PassContext,
): [Node, MachineInstruction[]][] {
  const { fn, mode } = graph;
  const { node: last, needs, missing } = run[run.length - 1];
  const hasSoftWaits = run.some(({ node }) => node.machine.isSoftWait);
  if (needs.length === 0 && !hasSoftWaits) return [];

  const added = waitText(missing, mode.target);
  const merged = waitText(run.map(waitOwedBy).reduce(combineWaits, EMPTY_WAIT), mode.target);
  const assemble = (texts: readonly string[]) => texts.map((text) => context.assemble(text, fn));
  const isNeeded = needs.length > 0;
  const reason = isNeeded
    ? describeNeeds(needs, mode.target)
    : "a soft wait stays only for counters with something pending";

  if (isNeeded && !hasSoftWaits && merged.length === run.length - 1 + added.length) {
    const at = needs.some(({ kind }) => kind === "entry") ? run[0].node : last;
    context.explain(fn, `inserted ${added.join(", ")}`, reason, last.machine);
    return [[at, [...assemble(added), at.machine]]];
  }
  context.explain(fn, merged.length > 0 ? `merged into ${merged.join(", ")}` : "dropped a wait", reason, last.machine);
  const kept = isNeeded ? [last.machine] : [];
  return run.map(({ node }) => [node, node === last ? [...assemble(merged), ...kept] : []]);
}

function insertWaits(fn: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const graph = graphOf(withSoftWaitsForDirectLoads(fn, target, context), target);
  const runs = runsOf(solve(graph, new CounterFlow(graph, { purpose: "compile", notesWaits: true })));
  return replaceNodes(graph, new Map(runs.flatMap((run) => rewriteRun(run, graph, context))));
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) =>
    mapFunctions(module, (fn) => insertWaits(withoutSubroutines(fn, module), module.target, context)),
};
