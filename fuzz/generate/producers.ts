// Ways to compute a value from operands.
import { FUNNEL_SHIFTS } from "../operations/bits.js";
import { SEXT, TRUNC, ZEXT } from "../operations/conversions.js";
import { FLOAT_COMPARISONS } from "../operations/float.js";
import {
  AND,
  ASHR,
  COMPARISONS,
  DIVISIONS,
  LSHR,
  MIN_MAX,
  MUL,
  OR,
  OVERFLOW_TESTS,
  SHL,
  UREM,
} from "../operations/integer.js";
import { EXTRACT_ELEMENT, INSERT_ELEMENT, REDUCTIONS, SELECT, shuffle } from "../operations/moves.js";
import type { Operation } from "../operations/operation.js";
import { constant, type Operand, word } from "../program/program.js";
import { I1, I32, integer, isFlag, isFloat, isVector, type Type, withLength } from "../program/types.js";
import type { Body } from "./body.js";
import { someConstant } from "./constants.js";
import { convert } from "./convert.js";

/** Gives an operand of a type, with whatever statements that takes. */
export type Source = (type: Type) => Operand;
export type Produce = (body: Body, type: Type, operand: Source) => Operand;

const isPowerOfTwo = (count: number): boolean => (count & (count - 1)) === 0;

/** A number below `limit`: a constant, or what is left of an operand. */
function below(body: Body, limit: number, type: Type, operand: Source): Operand {
  if (body.random.chance(0.5)) return constant(type, body.random.below(limit));
  if (isPowerOfTwo(limit)) return body.apply(AND, operand(type), constant(type, limit - 1));
  return body.apply(UREM, operand(type), constant(type, limit));
}

/** Often with its high bits known, so that narrower instructions can serve. */
function narrowed(body: Body, value: Operand): Operand {
  const { type } = value;
  const kept = body.random.pick([8, 16, 23, 24, 32, type.bits, type.bits]);
  if (kept >= type.bits) return value;
  if (body.random.chance(0.5)) return body.apply(AND, value, constant(type, (1n << BigInt(kept)) - 1n));
  return body.apply(body.random.pick([ASHR, LSHR]), value, constant(type, type.bits - kept));
}

const secondOperand = (body: Body, type: Type, operand: Source): Operand =>
  body.random.chance(0.35) ? someConstant(body.random, type) : operand(type);

export const binary =
  (operations: readonly Operation[]): Produce =>
  (body, type, operand) =>
    body.apply(body.random.pick(operations), operand(type), secondOperand(body, type, operand));

export const unary =
  (operations: readonly Operation[]): Produce =>
  (body, type, operand) =>
    body.apply(body.random.pick(operations), operand(type));

/** One of the program's types, with this many elements. */
const numberType = ({ random, style }: Body, length: number): Type =>
  withLength(
    random.pick(style.types.filter((type) => !isFlag(type) && (length === 1 || isPowerOfTwo(type.bits)))),
    length,
  );

export function compare(body: Body, type: Type, operand: Source): Operand {
  const compared = numberType(body, type.length);
  const comparison = body.random.pick(isFloat(compared) ? FLOAT_COMPARISONS : COMPARISONS);
  return body.compute(comparison, type, operand(compared), secondOperand(body, compared, operand));
}

export function testBit(body: Body, type: Type, operand: Source): Operand {
  const bit = body.apply(AND, operand(I32), word(1 << body.random.below(8)));
  return body.compute(body.random.pick(COMPARISONS.slice(0, 2)), type, bit, word(0));
}

export function testOverflow(body: Body, type: Type, operand: Source): Operand {
  const tested = integer(body.random.pick([8, 16, 32, 32, 64]));
  return body.compute(body.random.pick(OVERFLOW_TESTS), type, operand(tested), operand(tested));
}

export function select(body: Body, type: Type, operand: Source): Operand {
  const condition =
    isVector(type) && body.random.chance(0.5) ? compare(body, integer(1, type.length), operand) : operand(I1);
  return body.compute(SELECT, type, condition, operand(type), secondOperand(body, type, operand));
}

export function shift(body: Body, type: Type, operand: Source): Operand {
  const isWholeBytes = type.bits >= 16 && body.random.chance(0.3);
  const amount = isWholeBytes
    ? constant(type, 8 * body.random.between(1, type.bits / 8 - 1))
    : below(body, 2 ** Math.floor(Math.log2(type.bits)), type, operand);
  return body.apply(body.random.pick([SHL, LSHR, ASHR]), operand(type), amount);
}

export function divide(body: Body, type: Type, operand: Source): Operand {
  const divisor = body.apply(OR, narrowed(body, secondOperand(body, type, operand)), constant(type, 1));
  return body.apply(body.random.pick(DIVISIONS), narrowed(body, operand(type)), divisor);
}

export const multiply = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(MUL, narrowed(body, operand(type)), narrowed(body, secondOperand(body, type, operand)));

export function multiplyHigh(body: Body, type: Type, operand: Source): Operand {
  const [wide, extend] = [integer(2 * type.bits, type.length), body.random.pick([ZEXT, SEXT])];
  const product = body.apply(MUL, body.compute(extend, wide, operand(type)), body.compute(extend, wide, operand(type)));
  return body.compute(TRUNC, type, body.apply(LSHR, product, constant(wide, type.bits)));
}

export function clamp(body: Body, type: Type, operand: Source): Operand {
  const bound = (value: Operand): Operand =>
    body.apply(body.random.pick(MIN_MAX), value, someConstant(body.random, type));
  return bound(bound(operand(type)));
}

const vectorOf = ({ random }: Body, element: Type): Type => withLength(element, random.pick([2, 3, 4, 8]));

export function extract(body: Body, type: Type, operand: Source): Operand {
  const vector = body.style.types.find((one) => isVector(one) && withLength(one, 1) === type) ?? vectorOf(body, type);
  return body.compute(EXTRACT_ELEMENT, type, operand(vector), below(body, vector.length, I32, operand));
}

export const insert = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(INSERT_ELEMENT, operand(type), operand(withLength(type, 1)), below(body, type.length, I32, operand));

export function mix(body: Body, type: Type, operand: Source): Operand {
  const from = body.random.chance(0.7) ? type : vectorOf(body, type);
  const mask = Array.from({ length: type.length }, () => body.random.below(2 * from.length));
  return body.compute(shuffle(mask), type, operand(from), operand(from));
}

export const reduce = (body: Body, type: Type, operand: Source): Operand =>
  body.compute(body.random.pick(REDUCTIONS), type, operand(vectorOf(body, type)));

export const funnelShift = (body: Body, type: Type, operand: Source): Operand =>
  body.apply(body.random.pick(FUNNEL_SHIFTS), operand(type), operand(type), secondOperand(body, type, operand));

export function fromOtherType(body: Body, type: Type, operand: Source): Operand {
  const other = body.random.chance(0.5) ? numberType(body, type.length) : body.random.pick(body.style.types);
  return convert(body, operand(other), type);
}
