// An unrolled loop leaves after any of its copies, and the code behind it asks which that was by testing the low bits
// of the trip count. So a path keeps such a loop's counter modulo a few steps, and learns the count's when it leaves.
// The count is taken to be positive, and the counter to be tested after each step.

import { evaluate } from "../../../isa/semantics/evaluate.js";
import type { Expr } from "../../../isa/semantics/expr.js";
import { rewrite } from "../../../isa/semantics/rewrite.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { soleWriterOf } from "../../dataflow/writers.js";
import { remembered } from "../../remembered.js";
import { type Condition, conditionsOf, registersOf, scalarResultOf } from "./conditions.js";

/** A counter's remainder is kept modulo this many steps. */
export const PERIOD = 4;
const LONGEST_STEP = 256;
const DEEPEST_FORMULA = 5;
/** The whole periods at which a test must give one answer. */
const SAMPLED_PERIODS = [1, 2, 3, 257];

interface Tail {
  isTaken(bound: number): boolean;
  /** By the number of steps that the counter had made, modulo `PERIOD`. */
  readonly outcomes: readonly (boolean | undefined)[];
}

export interface Loop {
  readonly counter: number;
  readonly bound: number;
  readonly step: number;
  /** The branches that leave it, each with the outcome that does. */
  readonly exits: Map<Condition, boolean>;
  /** The branches that the low bits of the bound decide. */
  readonly tails: Map<Condition, Tail>;
}

/** The constant that an instruction adds to a register. */
export function stepOf(node: Node, register: number): number | undefined {
  const result = scalarResultOf(node, register);
  if (result?.kind !== "apply" || result.primitive.name !== "add") return undefined;
  const [old, step] = result.args;
  return old.kind === "scalar" && old.register === register && step.kind === "constant" ? step.value : undefined;
}

function loopLeftBy(graph: FlowGraph, { branch, question }: Condition) {
  const [a, b] = question?.comparison.args ?? [];
  if (!question || a.kind !== "scalar" || b.kind !== "scalar") return undefined;
  const isEquality = question.comparison.primitive.name === "eq";
  for (const [{ register: counter }, { register: bound }] of isEquality
    ? [
        [a, b],
        [b, a],
      ]
    : [[a, b]]) {
    const writer = soleWriterOf(graph, branch, counter);
    const step = writer && stepOf(writer, counter);
    if (step !== undefined && step > 0 && step <= LONGEST_STEP)
      return { counter, bound, step, leavesIf: question.takenIf === isEquality };
  }
  return undefined;
}

/** An expression at an instruction, in terms of the bound as far as single writers lead to it. */
function inTermsOf(graph: FlowGraph, bound: number, node: Node, expr: Expr, depth = 0): Expr {
  return rewrite(expr, (part) => {
    if (part.kind !== "scalar" || part.register === bound || depth === DEEPEST_FORMULA) return undefined;
    const writer = soleWriterOf(graph, node, part.register);
    const result = writer && scalarResultOf(writer, part.register);
    return writer && result && inTermsOf(graph, bound, writer, result, depth + 1);
  });
}

function tailOf(graph: FlowGraph, { branch, flag }: Condition, loop: Loop): Tail | undefined {
  const formula = inTermsOf(graph, loop.bound, branch, flag);
  if (registersOf(formula).some((register) => register !== loop.bound)) return undefined;
  const isTaken = (bound: number): boolean =>
    evaluate(formula, 0, graph.mode.waveSize, { scalar: () => bound, vector: () => undefined }) !== 0;
  const outcomes = Array.from({ length: PERIOD }, (_, steps) => {
    const counters = SAMPLED_PERIODS.map((periods) => (periods * PERIOD + steps) * loop.step);
    const seen = new Set(counters.flatMap((counter) => [isTaken(counter), isTaken(counter - loop.step + 1)]));
    return seen.size === 1 ? seen.has(true) : undefined;
  });
  // A test that always gives one answer is about the bound's size.
  return outcomes.includes(true) && outcomes.includes(false) ? { isTaken, outcomes } : undefined;
}

/** The loops whose trip count a later branch tests. */
export const countedLoopsOf = remembered((graph: FlowGraph): Loop[] => {
  const conditions = conditionsOf(graph).filter((condition) => condition !== undefined);
  const loops = new Map<string, Loop>();
  for (const condition of conditions) {
    const found = loopLeftBy(graph, condition);
    if (!found) continue;
    const { counter, bound, step, leavesIf } = found;
    const key = `${counter} ${bound} ${step}`;
    const loop = loops.get(key) ?? { counter, bound, step, exits: new Map(), tails: new Map() };
    loops.set(key, loop);
    loop.exits.set(condition, leavesIf);
  }
  for (const loop of loops.values()) {
    for (const condition of conditions) {
      const tail = tailOf(graph, condition, loop);
      if (tail) loop.tails.set(condition, tail);
    }
  }
  return [...loops.values()].filter(({ tails }) => tails.size > 0);
});
