import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import { ne, not, testBit } from "../../../isa/semantics/logic.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import { Field } from "../../state/layout.js";
import { type Gathered, scalarWrite } from "../stand-ins.js";
import { EPOCH, HALF_WAVES, NO_TAG } from "./tag-rules.js";

// The halves of a ping-pong schedule are the waves at the lowest and at the highest of the barrier instructions that
// meet. Those go by numbers from 1. As far as a wave remembers, this is the rule of `BarrierTrail.runsAheadOf`.

const { add, and, eq, ltU, or, select, shl, sub } = OPS;

const TRAIL_BITS = 32;
const [LAST, TRAIL] = [scalar(Field.lastBarrier), scalar(Field.barrierTrail)];

export const notesOfBarrier = (number: number): ScalarWrite[] => [
  scalarWrite(Field.lastBarrier, constant(number)),
  scalarWrite(Field.barrierBefore, LAST),
  scalarWrite(Field.barrierTrail, or(TRAIL, number <= TRAIL_BITS ? 1 << (number - 1) : 0)),
];

export const BARRIERS_THAT_MEET: readonly Gathered[] = [
  { register: Field.highestBarrier, value: LAST, by: "maximum" },
  { register: Field.lowestBarrierInverse, value: not(LAST), by: "maximum" },
];

/** `ldsTag` is that of the new epoch. */
export function halfTags(ldsTag: Expr): ScalarWrite[] {
  const [lowest, highest] = [not(scalar(Field.lowestBarrierInverse)), scalar(Field.highestBarrier)];
  const isHighest = eq(LAST, highest);
  const hasHalf = and(ne(lowest, highest), or(isHighest, eq(LAST, lowest)));
  const other = select(isHighest, lowest, highest);
  const isInTrail = and(ltU(sub(other, 1), TRAIL_BITS), testBit(TRAIL, sub(other, 1)));
  const runsAhead = or(isInTrail, eq(other, scalar(Field.barrierBefore)));
  const tagOf = (isSecond: Expr): Expr => or(and(ldsTag, -EPOCH), shl(add(HALF_WAVES, and(isSecond, 1)), 1));
  return [
    scalarWrite(Field.ownHalfTag, select(hasHalf, tagOf(isHighest), NO_TAG)),
    scalarWrite(Field.otherHalfTag, select(and(hasHalf, runsAhead), tagOf(not(isHighest)), NO_TAG)),
  ];
}
