// What a path has shown about scalar registers, as far as a later branch can use it.

import { overlaps } from "../../../isa/register-use.js";
import { evaluate, type Known } from "../../../isa/semantics/evaluate.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { remembered } from "../../remembered.js";
import { type Condition, conditionsOf, type Question, scalarResultOf } from "./conditions.js";
import { countedLoopsOf, type Loop, PERIOD, stepOf } from "./trip-counts.js";

/**
 * The key says what is believed:
 * - a register holds this constant;
 * - the text of a question has this answer;
 * - a loop's counter has made this many steps, or the loop's `exits` were taken after that many.
 */
type Topic = number | string | Loop | Loop["exits"];
export type Beliefs = ReadonlyMap<Topic, number>;

/** Gives undefined to end a belief. */
type Change = readonly [Topic, (old: number | undefined) => number | undefined];

const FORGET = (): undefined => undefined;

const writes = ({ facts, machine }: Node, register: number): boolean =>
  machine.flow?.kind === "call" ||
  facts.writes.some((range) => overlaps(range, { file: "scalar", register, count: 1 }));

function constantSetBy(node: Node, register: number): number | undefined {
  const result = scalarResultOf(node, register);
  return result?.kind === "constant" ? result.value : undefined;
}

function changeOfCounter(node: Node, { counter, step }: Loop): Change[1] {
  if (stepOf(node, counter) === step) return (steps) => (steps === undefined ? undefined : (steps + 1) % PERIOD);
  return constantSetBy(node, counter) === 0 ? () => 0 : FORGET;
}

/** Only a question that is asked twice is worth remembering. */
const repeatedQuestionsOf = remembered((graph: FlowGraph) => {
  const asked = new Set<string>();
  const repeated = new Map<string, readonly number[]>();
  for (const condition of conditionsOf(graph)) {
    const text = condition?.question?.text;
    if (!condition || text === undefined) continue;
    if (asked.has(text)) repeated.set(text, condition.registers);
    asked.add(text);
  }
  return repeated;
});

/** By block. */
const changesOf = remembered((graph: FlowGraph): Change[][] => {
  const tested = [...new Set(conditionsOf(graph).flatMap((condition) => condition?.registers ?? []))];
  const questions = [...repeatedQuestionsOf(graph)];
  return graph.blocks.map((nodes) => {
    const writers = nodes.filter(
      ({ facts, machine }) => machine.flow || facts.writes.some(({ file }) => file === "scalar"),
    );
    const lastWriters = new Map(
      tested.map((register) => [register, writers.findLast((node) => writes(node, register))]),
    );
    const changes: Change[] = [];
    for (const [register, writer] of lastWriters) {
      const value = writer && constantSetBy(writer, register);
      if (writer) changes.push([register, () => value]);
    }
    for (const [text, registers] of questions)
      if (registers.some((each) => lastWriters.get(each))) changes.push([text, FORGET]);
    for (const loop of countedLoopsOf(graph)) {
      for (const node of writers.filter((each) => writes(each, loop.counter)))
        changes.push([loop, changeOfCounter(node, loop)]);
      if (lastWriters.get(loop.bound)) changes.push([loop.exits, FORGET]);
    }
    return changes;
  });
});

export function afterBlock(graph: FlowGraph, block: number, beliefs: Beliefs): Beliefs {
  const next = new Map(beliefs);
  for (const [topic, change] of changesOf(graph)[block]) {
    const value = change(next.get(topic));
    if (value === undefined) next.delete(topic);
    else next.set(topic, value);
  }
  return next;
}

/** The register and its value, if an answer leaves it only one: it equals a constant, or is below 1. */
function pinnedBy({ comparison: { primitive, args } }: Question, answer: boolean): [number, number] | undefined {
  const [tested, other] = args[0].kind === "constant" ? args.toReversed() : args;
  if (tested.kind !== "scalar" || other.kind !== "constant") return undefined;
  if (primitive.name === "eq") return answer ? [tested.register, other.value] : undefined;
  const isZero = tested === args[0] ? answer && other.value === 1 : !answer && other.value === 0;
  return primitive.name === "ltU" && isZero ? [tested.register, 0] : undefined;
}

export function afterBranch(graph: FlowGraph, condition: Condition, isTaken: boolean, beliefs: Beliefs): Beliefs {
  const next = new Map(beliefs);
  const { question } = condition;
  if (question && repeatedQuestionsOf(graph).has(question.text))
    next.set(question.text, Number(isTaken === question.takenIf));
  const pinned = question && pinnedBy(question, isTaken === question.takenIf);
  if (pinned && countedLoopsOf(graph).some(({ bound }) => bound === pinned[0])) next.set(...pinned);
  for (const loop of countedLoopsOf(graph)) {
    const steps = beliefs.get(loop);
    if (steps !== undefined && loop.exits.get(condition) === isTaken) next.set(loop.exits, steps);
  }
  return next;
}

/** Whether a wave with these beliefs takes a branch, if they or its known values decide that. */
export function outcomeOf(condition: Condition, beliefs: Beliefs, wave: KnownValues): boolean | undefined {
  const { branch, flag, question } = condition;
  const answer = question && beliefs.get(question.text);
  if (answer !== undefined) return (answer === 1) === question?.takenIf;
  for (const { bound, exits, tails } of countedLoopsOf(wave.graph)) {
    const [tail, count] = [tails.get(condition), beliefs.get(bound)];
    const outcome = count === undefined ? tail?.outcomes[beliefs.get(exits) ?? -1] : tail?.isTaken(count);
    if (outcome !== undefined) return outcome;
  }
  const onAnyPath = wave.before(branch);
  const known: Known = { ...onAnyPath, scalar: (register) => beliefs.get(register) ?? onAnyPath.scalar(register) };
  const value = evaluate(flag, 0, wave.graph.mode.waveSize, known);
  return value === undefined ? undefined : value !== 0;
}
