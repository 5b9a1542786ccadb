import { type Expr, OPS, type Pair, toExpr, type Value } from "./expr.js";
import { addWithCarry, funnelLeft, funnelRight, not, signFlag, testBit } from "./logic.js";

// 64-bit integers as pairs of words. A low result word depends on no more than it must, since compilers leave the
// high word of an operand unset when they use only the low word of the result.

const { add, and, eq, ltS, ltU, mul, mulHighS, mulHighU, or, select, shl, shrS, shrU, sub, xor } = OPS;

export const pair = (low: Value, high: Value): Pair => ({ low: toExpr(low), high: toExpr(high) });
export const zeroExtend64 = (a: Value): Pair => pair(a, 0);
export const signExtend64 = (a: Value): Pair => pair(a, signFlag(a));

/** A safe integer, which may be negative. */
export const constant64 = (value: number): Pair => pair(value | 0, Math.floor(value / 2 ** 32));

export const and64 = (a: Pair, b: Pair): Pair => pair(and(a.low, b.low), and(a.high, b.high));
export const or64 = (a: Pair, b: Pair): Pair => pair(or(a.low, b.low), or(a.high, b.high));
export const xor64 = (a: Pair, b: Pair): Pair => pair(xor(a.low, b.low), xor(a.high, b.high));
export const not64 = (a: Pair): Pair => pair(not(a.low), not(a.high));

export const select64 = (flag: Value, a: Pair, b: Pair): Pair =>
  pair(select(flag, a.low, b.low), select(flag, a.high, b.high));

/** `carry` is a flag. */
export function addWithCarry64(a: Pair, b: Pair): { value: Pair; carry: Expr } {
  const low = addWithCarry(a.low, b.low);
  const high = addWithCarry(a.high, b.high, low.carry);
  return { value: pair(low.value, high.value), carry: high.carry };
}

export function add64(a: Pair, b: Pair): Pair {
  const low = addWithCarry(a.low, b.low);
  return pair(low.value, sub(add(a.high, b.high), low.carry));
}

export const sub64 = (a: Pair, b: Pair): Pair => pair(sub(a.low, b.low), add(sub(a.high, b.high), ltU(a.low, b.low)));

/** The whole product of two words. */
export const mulWideU = (a: Value, b: Value): Pair => pair(mul(a, b), mulHighU(a, b));
export const mulWideS = (a: Value, b: Value): Pair => pair(mul(a, b), mulHighS(a, b));

export function mul64(a: Pair, b: Pair): Pair {
  const { low, high } = mulWideU(a.low, b.low);
  return pair(low, add(high, add(mul(a.low, b.high), mul(a.high, b.low))));
}

// Shifts use the low six bits of the amount.

const crossesWords = (amount: Value): Expr => testBit(amount, 5);

export function shl64(a: Pair, amount: Value): Pair {
  const low = shl(a.low, amount);
  return select64(crossesWords(amount), pair(0, low), pair(low, funnelLeft(a.high, a.low, amount)));
}

function shiftRight(a: Pair, amount: Value, high: Expr, fill: Value): Pair {
  return select64(crossesWords(amount), pair(high, fill), pair(funnelRight(a.high, a.low, amount), high));
}

export const shrU64 = (a: Pair, amount: Value): Pair => shiftRight(a, amount, shrU(a.high, amount), 0);
export const shrS64 = (a: Pair, amount: Value): Pair => shiftRight(a, amount, shrS(a.high, amount), signFlag(a.high));

export const eq64 = (a: Pair, b: Pair): Expr => and(eq(a.low, b.low), eq(a.high, b.high));
export const ne64 = (a: Pair, b: Pair): Expr => not(eq64(a, b));
export const isZero64 = (a: Pair): Expr => eq(or(a.low, a.high), 0);
export const ltU64 = (a: Pair, b: Pair): Expr => select(eq(a.high, b.high), ltU(a.low, b.low), ltU(a.high, b.high));
export const ltS64 = (a: Pair, b: Pair): Expr => select(eq(a.high, b.high), ltU(a.low, b.low), ltS(a.high, b.high));
