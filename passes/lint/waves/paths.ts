// Follows only the paths that a wave can take. A path is impossible if it needs a branch to go against a known value,
// against a constant that the path has set, or against an earlier test of registers that have not changed since.

import { overlaps } from "../../../isa/register-use.js";
import { evaluate, type Known } from "../../../isa/semantics/evaluate.js";
import { fixedMeaningOf } from "../../dataflow/actors.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { remembered } from "../../remembered.js";
import { type Condition, conditionsOf } from "./conditions.js";

/** What a path has shown. The key is a register that holds a constant, or a question with its answer. */
type Beliefs = ReadonlyMap<number | string, number>;

/** More paths to one block than this are merged, and keep only the beliefs that they share. */
const MOST_VARIANTS = 12;

/** What a block does to the beliefs that branches can use: it sets some, and ends those that are undefined. */
type Changes = ReadonlyMap<number | string, number | undefined>;

function constantSetBy({ facts, machine }: Node, register: number): number | undefined {
  if (!facts.instruction.format.startsWith("sop") || facts.reads.length > 0 || machine.symbol) return undefined;
  if (facts.traits.readsProgramCounter || facts.traits.calls) return undefined;
  const write = fixedMeaningOf(facts)?.writes.find((each) => each.register === register);
  return write?.kind === "scalar" && write.value.kind === "constant" ? write.value.value : undefined;
}

/** Only a question that is asked twice is worth remembering. */
const repeatedQuestionsOf = remembered((graph: FlowGraph) => {
  const asked = new Set<string>();
  const repeated = new Map<string, readonly number[]>();
  for (const { question, registers = [] } of conditionsOf(graph).map((condition) => ({ ...condition }))) {
    if (question && asked.has(question.text)) repeated.set(question.text, registers);
    if (question) asked.add(question.text);
  }
  return repeated;
});

const changesOf = remembered((graph: FlowGraph): Changes[] => {
  const tested = [...new Set(conditionsOf(graph).flatMap((condition) => condition?.registers ?? []))];
  const questions = [...repeatedQuestionsOf(graph)];
  return graph.blocks.map((nodes) => {
    const changes = new Map<number | string, number | undefined>();
    for (const node of nodes) {
      const isCall = node.machine.flow?.kind === "call";
      const written = node.facts.writes.filter(({ file }) => file === "scalar");
      for (const register of isCall || written.length > 0 ? tested : []) {
        const isWritten = isCall || written.some((range) => overlaps(range, { file: "scalar", register, count: 1 }));
        if (isWritten) changes.set(register, constantSetBy(node, register));
      }
    }
    for (const [text, registers] of questions)
      if (registers.some((each) => changes.has(each))) changes.set(text, undefined);
    return changes;
  });
});

function changed(beliefs: Beliefs, changes: Changes): Beliefs {
  const next = new Map(beliefs);
  for (const [key, value] of changes) {
    if (value === undefined) next.delete(key);
    else next.set(key, value);
  }
  return next;
}

const implies = (a: Beliefs, b: Beliefs): boolean => [...b].every(([key, value]) => a.get(key) === value);

function isTaken({ branch, flag, question }: Condition, beliefs: Beliefs, wave: KnownValues): boolean | undefined {
  const answer = question && beliefs.get(question.text);
  if (answer !== undefined) return (answer === 1) === question?.takenIf;
  const onAnyPath = wave.before(branch);
  const known: Known = { ...onAnyPath, scalar: (register) => beliefs.get(register) ?? onAnyPath.scalar(register) };
  const value = evaluate(flag, 0, wave.graph.mode.waveSize, known);
  return value === undefined ? undefined : value !== 0;
}

/** The blocks that can follow one, each with what the wave then believes. */
function waysOut(wave: KnownValues, block: number, before: Beliefs): [number, Beliefs][] {
  const { graph } = wave;
  const beliefs = changed(before, changesOf(graph)[block]);
  const condition = conditionsOf(graph)[block];
  if (!condition) return graph.fn.blocks[block].successors.map((next) => [next, beliefs]);
  const known = isTaken(condition, beliefs, wave);
  const { question, taken, passed } = condition;
  if (known !== undefined) return [[known ? taken : passed, beliefs]];
  const isRepeated = question && repeatedQuestionsOf(graph).has(question.text);
  const after = (outcome: boolean): Beliefs =>
    isRepeated ? new Map(beliefs).set(question.text, Number(outcome === question.takenIf)) : beliefs;
  return [
    [passed, after(false)],
    [taken, after(true)],
  ];
}

/** Something that is carried along each path. Its states must be few. */
export interface Walk<State> {
  readonly entry: State;
  through(block: number, state: State): State;
  keyOf(state: State): string;
}

/** Takes a walk through every block with every state that the wave can bring to it. */
export function walkPaths<State>(wave: KnownValues, walk: Walk<State>): void {
  const seen = new Map<string, Beliefs[]>();
  const queue: [block: number, Beliefs, State][] = [[0, new Map(), walk.entry]];
  for (const [block, arriving, state] of queue) {
    const key = `${block} ${walk.keyOf(state)}`;
    const variants = seen.get(key) ?? [];
    if (variants.some((variant) => implies(arriving, variant))) continue;
    const isShared = ([name, value]: [number | string, number]): boolean =>
      variants.every((variant) => variant.get(name) === value);
    const beliefs = variants.length < MOST_VARIANTS ? arriving : new Map([...arriving].filter(isShared));
    seen.set(key, [...variants, beliefs]);
    const after = walk.through(block, state);
    for (const [next, believed] of waysOut(wave, block, beliefs)) queue.push([next, believed, after]);
  }
}

const reachedBy = remembered((wave: KnownValues) => {
  const reached = new Set<number>();
  walkPaths<unknown>(wave, { entry: undefined, through: (block) => reached.add(block), keyOf: () => "" });
  return reached;
});

export const canReach = (wave: KnownValues, { block }: Node): boolean => reachedBy(wave).has(block);
