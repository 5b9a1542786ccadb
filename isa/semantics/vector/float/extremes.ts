import { OPS } from "../../expr.js";
import { and64, or64, xor64 } from "../../int64.js";
import { constantValue, not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import type { FloatFormat } from "./format.js";
import { hasLegacyModes, quietsNans } from "./mode.js";

// Minimum and maximum of floats. In all of them -0 is less than +0.

const { and, or } = OPS;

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

/**
 * `v_min`, `v_max` and their `_num` forms: a number beats a NaN. In IEEE mode, a signalling NaN beats everything, and
 * is made quiet.
 */
export function extremeNumber<T>(format: FloatFormat<T>, extreme: Extreme, a: T, b: T, context: LoweringContext): T {
  const quiets = quietsNans(context);
  // Compilers canonicalize with max(a, a).
  if (isSameValue(format, a, b)) return quiets ? format.quietIfNan(a) : a;
  const ordered = orderedExtreme(format, extreme, a, b);
  if (!hasLegacyModes(context)) return format.select(format.isNan(b), format.quietIfNan(a), ordered);
  const number = format.select(and(format.isNan(b), not(format.isNan(a))), a, ordered);
  return quiets ? preferSignalling(format, a, b, number) : number;
}

function preferSignalling<T>(format: FloatFormat<T>, a: T, b: T, otherwise: T): T {
  const aSignals = format.isSignalling(a);
  return format.select(or(aSignals, format.isSignalling(b)), format.quiet(format.select(aSignals, a, b)), otherwise);
}

/** `v_minimum` and `v_maximum`: the first NaN wins, and is made quiet. The manuals put a signalling one first. */
export function extremeOrNan<T>(format: FloatFormat<T>, extreme: Extreme, a: T, b: T): T {
  return format.quietIfNan(format.select(format.isNan(a), a, orderedExtreme(format, extreme, a, b)));
}
