import { type Expr, OPS, type Value } from "../../expr.js";
import { not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import type { FloatFormat } from "./format.js";
import { quietsNans } from "./mode.js";

// Which NaN an instruction gives. Arithmetic passes on the first of its sources that is one, with its sign and payload.
// An invalid operation gives the format's `invalid`, and 0 × ∞ does so even if the addend is a NaN.

const { and, or } = OPS;

const quietBitOf = <T>(format: FloatFormat<T>, context: LoweringContext): number =>
  quietsNans(context) ? format.quietBit : 0;

/** The NaN that a × b + c gives, if it gives one. */
export function nanOf<T>(format: FloatFormat<T>, [a, b, c]: readonly T[], quietBit: Value): T {
  const isZeroTimesInfinity = (x: T, y: T) => and(format.isZero(x), format.isInfinite(y));
  const isProductInvalid = or(isZeroTimesInfinity(a, b), isZeroTimesInfinity(b, a));
  const ofAddend = format.select(and(format.isNan(c), not(isProductInvalid)), c, format.invalid);
  const first = format.select(format.isNan(a), a, format.select(format.isNan(b), b, ofAddend));
  return format.withTop(first, or(format.top(first), quietBit));
}

/** `result`, or if that is a NaN, the one that these one to three sources give. */
export function withNanOf<T>(format: FloatFormat<T>, result: T, sources: readonly T[], context: LoweringContext): T {
  const zero = format.fromTop(0);
  return format.passNan(result, sources[0], sources[1] ?? zero, sources[2] ?? zero, quietBitOf(format, context));
}

/** For a value that is moved, not computed. */
export const quietedByMode = <T>(format: FloatFormat<T>, value: T, context: LoweringContext): T =>
  quietsNans(context) ? format.quietIfNan(value) : value;

/** Cheaper than `select` in translated code, for a flag that is seldom set. */
export function selectRarely<T>(format: FloatFormat<T>, flag: Expr, rare: T, usual: T): T {
  const [a, b] = [format.split(rare), format.split(usual)];
  return format.join({ low: OPS.rarely(flag, a.low, b.low), high: OPS.rarely(flag, a.high, b.high) });
}
