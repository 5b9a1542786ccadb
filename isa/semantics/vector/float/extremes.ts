import { type Expr, OPS } from "../../expr.js";
import { and64, or64, xor64 } from "../../int64.js";
import { constantValue, not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import type { FloatFormat } from "./format.js";
import { isIeeeMode } from "./mode.js";
import { quietedByMode, selectRarely } from "./nans.js";

// Minimum and maximum of floats. In all of them -0 is less than +0.

const { or } = OPS;

export type Extreme = "min" | "max";

/** Gives `b` if either is a NaN. */
export function orderedExtreme<T>(format: FloatFormat<T>, extreme: Extreme, a: T, b: T): T {
  const [wideA, wideB] = [format.widen(a), format.widen(b)];
  const { eq, lt } = format.operators;
  const mergeSigns = extreme === "min" ? or64 : and64;
  const ifEqual = format.join(mergeSigns(format.split(a), format.split(b)));
  const aWins = extreme === "min" ? lt(wideA, wideB) : lt(wideB, wideA);
  return format.select(eq(wideA, wideB), ifEqual, format.select(aWins, a, b));
}

function isSameValue<T>(format: FloatFormat<T>, a: T, b: T): boolean {
  const { low, high } = xor64(format.split(a), format.split(b));
  return constantValue(or(low, high)) === 0;
}

const isUnordered = <T>(format: FloatFormat<T>, a: T, b: T): Expr => or(format.isNan(a), format.isNan(b));

/** `v_min`, `v_max` and their `_num` forms. */
export function extremeNumber<T>(format: FloatFormat<T>, extreme: Extreme, a: T, b: T, context: LoweringContext): T {
  // Compilers canonicalize with max(a, a).
  if (isSameValue(format, a, b)) return quietedByMode(format, a, context);
  const ordered = orderedExtreme(format, extreme, a, b);
  return selectRarely(format, isUnordered(format, a, b), numberOrNan(format, a, b, context), ordered);
}

/** A number beats a NaN. In IEEE mode, a signalling NaN beats everything. */
function numberOrNan<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  const takesFirst = context.target.extremesKeepFirstNan ? format.isNan(b) : not(format.isNan(a));
  const chosen = format.select(takesFirst, a, b);
  return isIeeeMode(context) ? preferSignalling(format, a, b, chosen) : quietedByMode(format, chosen, context);
}

/** The first of `a` and `b` that signals, made quiet. */
export function preferSignalling<T>(format: FloatFormat<T>, a: T, b: T, otherwise: T): T {
  const ofSecond = format.select(format.isSignalling(b), format.quiet(b), otherwise);
  return format.select(format.isSignalling(a), format.quiet(a), ofSecond);
}

/** `v_minimum` and `v_maximum`: the first NaN wins, and is made quiet. The manuals put a signalling one first. */
export function extremeOrNan<T>(format: FloatFormat<T>, extreme: Extreme, a: T, b: T): T {
  const nan = format.quiet(format.select(format.isNan(a), a, b));
  return selectRarely(format, isUnordered(format, a, b), nan, orderedExtreme(format, extreme, a, b));
}
