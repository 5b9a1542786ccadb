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
import { describeNeed, mainNeed } from "./dataflow/needs.js";
import { solve } from "./dataflow/solve.js";
import { mapFunctions, rewriteInstructions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import { instructionsOf, type MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";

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

function waitOwedBy({ node, board, missing }: CounterNote, graph: FlowGraph): Wait {
  const { wait } = node.facts;
  if (!wait || !isPlainWait(node.facts)) return missing;
  // No counter tracks the write-back of a release, which the fence's wait is there to await.
  const followsWriteBack = graph.nodes[node.id - 1]?.facts.instruction.mnemonic === "buffer_wbl2";
  if (!node.machine.isSoftWait || followsWriteBack) return wait;
  const isPending = (counter: number): boolean => board.some(({ operation }) => operation.event.counter === counter);
  return wait.map((count, counter) => (isPending(counter) ? count : NO_WAIT));
}

function insertWaits(input: MachineFunction, target: Target, context: PassContext): MachineFunction {
  const graph = graphOf(withSoftWaitsForDirectLoads(input, target, context), target);
  const { fn } = graph;
  const replacements = new Map<Node, MachineInstruction[]>();
  for (const run of runsOf(solve(graph, new CounterFlow(graph, { purpose: "compile" })))) {
    const { node: last, needs } = run[run.length - 1];
    if (needs.length === 0 && !run.some(({ node }) => node.machine.isSoftWait)) continue;

    const texts = waitText(run.map((note) => waitOwedBy(note, graph)).reduce(combineWaits, EMPTY_WAIT), target);
    const waits = texts.map((text) => context.assemble(text, fn));
    for (const { node } of run) replacements.set(node, []);
    replacements.set(last, needs.length > 0 ? [...waits, last.machine] : waits);

    const made = texts.join(", ");
    if (needs.length > 0) {
      const change = run.length > 1 ? `merged into ${made}` : `inserted ${made}`;
      context.explain(fn, change, describeNeed(mainNeed(needs), target), last.machine);
    } else {
      const change = made ? `kept ${made}` : "dropped a soft wait";
      context.explain(fn, change, "a soft wait stays only for counters with something pending", last.machine);
    }
  }
  return replaceNodes(graph, replacements);
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) => mapFunctions(module, (fn) => insertWaits(fn, module.target, context)),
};
