// A region is a row of blocks with one way in and one way out. Edges go forwards, or backwards while a counter lasts, so
// every work-item gets to the end.
import { ADD, AND, IS_BELOW, XOR } from "../operations/integer.js";
import { SELECT } from "../operations/moves.js";
import { isIrreducible } from "../program/flow.js";
import { constant, type Operand, type Terminator, variable, word } from "../program/program.js";
import { I1, I32 } from "../program/types.js";
import type { Body } from "./body.js";
import { simpleSource } from "./expressions.js";
import { writeStatements } from "./statements.js";

interface Plan {
  readonly kind: "jump" | "fork" | "switch" | "loop" | "exit";
  /** Positions in the row. A loop's second is its head. */
  readonly targets: number[];
}

const CASES = 4;

function planForwardEdges({ random, style }: Body, count: number, mayExit: boolean): Plan[] {
  const plans: Plan[] = [];
  for (let at = 0; at < count; at++) {
    const later = (): number => random.between(at + 1, Math.min(count, at + 4));
    const isNextReached = plans.some(({ targets }) => targets.includes(at + 1));
    const kind = random.weighted<Plan["kind"]>([
      [isNextReached ? 4 : 1, "jump"],
      [5, "fork"],
      [style.has("switches") ? 2 : 0, "switch"],
      [style.has("loops") ? 4 : 0, "loop"],
      [mayExit && style.has("exits") ? 1 : 0, "exit"],
    ]);
    const others = Array.from({ length: { jump: 0, fork: 1, switch: CASES - 1, loop: 0, exit: 0 }[kind] }, later);
    plans.push({ kind, targets: [isNextReached ? later() : at + 1, ...others] });
  }
  return plans;
}

function planBackEdges({ random, style }: Body, plans: readonly Plan[]): void {
  for (const [at, { kind, targets }] of plans.entries()) {
    if (kind !== "loop") continue;
    targets[1] = random.between(Math.max(0, at - 5), at);
    const graph = new Map(plans.map((plan, index) => [String(index), plan.targets.map(String)]));
    if (!style.has("irreducible") && isIrreducible(graph)) targets[1] = at;
  }
}

function branch(body: Body, condition: Operand, ifTrue: string, ifFalse: string): Terminator {
  if (body.random.chance(0.7)) return { kind: "branch", operand: condition, ifTrue, ifFalse };
  return { kind: "branch", operand: body.apply(XOR, condition, constant(I1, 1)), ifTrue: ifFalse, ifFalse: ifTrue };
}

function loopBack(body: Body, head: string, onward: string): Terminator {
  const { random } = body;
  const source = simpleSource(body);
  const trips = variable(I32);
  const limit = random.chance(0.3) ? word(random.between(1, 3)) : body.apply(AND, source(I32), word(3));
  const mayGoOn = body.compute(IS_BELOW, I1, trips, limit);
  const goesOn = random.chance(0.3) ? body.apply(AND, mayGoOn, source(I1)) : mayGoOn;
  const more = body.apply(ADD, trips, word(1));
  body.assign(trips, random.chance(0.25) ? body.compute(SELECT, I32, goesOn, more, word(0)) : more);
  if (random.chance(0.4)) body.varying.push(body.declare(more));
  return branch(body, goesOn, head, onward);
}

function switchAmong(body: Body, targets: readonly string[], otherwise: string): Terminator {
  const operand = body.apply(AND, simpleSource(body)(I32), word(CASES - 1));
  const cases = targets.map((target, value) => ({ value: BigInt(value), target }));
  return { kind: "switch", operand, cases, otherwise };
}

/** Ends the block at `next`, and so may write a block of its own in between. */
function endBlock(body: Body, kind: Plan["kind"], targets: string[], next: string, leave?: () => Terminator): void {
  const [first, second] = targets;
  const aside = body.newLabel();
  if (kind === "exit" && leave) {
    body.endBlock(branch(body, simpleSource(body)(I1), aside, first), aside);
    body.endBlock(leave(), next);
  } else if (kind === "switch" && body.random.chance(0.3)) {
    body.endBlock(switchAmong(body, targets, aside), aside);
    body.endBlock({ kind: "unreachable" }, next);
  } else if (kind === "switch") body.endBlock(switchAmong(body, targets.slice(1), first), next);
  else if (kind === "loop") body.endBlock(loopBack(body, second, first), next);
  else if (kind === "fork" && first !== second)
    body.endBlock(branch(body, simpleSource(body)(I1), first, second), next);
  else body.endBlock({ kind: "jump", target: first }, next);
}

/** With `leave`, which writes a return, a work-item may also leave the routine from within the region. */
export function writeRegion(body: Body, mostBlocks: number, leave?: () => Terminator): void {
  const count = body.random.between(Math.ceil(mostBlocks / 3), mostBlocks);
  const plans = planForwardEdges(body, count, leave !== undefined);
  planBackEdges(body, plans);
  const labels = Array.from({ length: count + 1 }, () => body.newLabel());
  body.endBlock({ kind: "jump", target: labels[0] }, labels[0]);
  for (const [at, { kind, targets }] of plans.entries()) {
    writeStatements(body);
    const named = targets.map((target) => labels[target]);
    endBlock(body, kind, named, labels[at + 1], leave);
  }
}
