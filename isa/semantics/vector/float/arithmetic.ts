import { type Expr, OPS, opaque, type Value } from "../../expr.js";
import { doubleOf, highWordOf, lowWordOf } from "../../float-bits.js";
import { not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { DOUBLE, type FloatFormat, HALF } from "./format.js";
import { type ModeGroup, type Rounding, roundingOf, saturatesOverflow } from "./mode.js";

// Arithmetic in the rounding mode of the MODE register. Denormals are the caller's business.
//
// Primitives round to nearest. A directed result is that one or its neighbour, by the side on which the exact one lies.

const { and, ltD, ltS, maxS, minS, or, select, sub } = OPS;

/** Flags for where the exact result lies, seen from the nearest one. */
interface Side {
  readonly above: Expr;
  readonly below: Expr;
}

function direct<T>(format: FloatFormat<T>, nearest: T, side: Side, rounding: Rounding, context: LoweringContext): T {
  const negative = format.isNegative(nearest);
  const upward = and(side.above, or(negative, 1));
  const downward = and(side.below, or(not(negative), 1));
  const inward = select(negative, upward, downward);
  const directed = format.step(nearest, rounding === "zero" ? inward : rounding === "up" ? upward : downward);
  const saturates = format.name === HALF.name && saturatesOverflow(context);
  return saturates ? format.select(format.isInfinite(directed), nearest, directed) : directed;
}

/** Every finite double is a multiple of 2^-1074. */
const UNIT_EXPONENT = 1074n;

function inUnits(value: number): bigint {
  const high = highWordOf(value);
  const exponent = (high >>> 20) & 0x7ff;
  const fraction = (BigInt(high & 0xfffff) << 32n) | BigInt(lowWordOf(value) >>> 0);
  const magnitude = exponent === 0 ? fraction : (fraction | (1n << 52n)) << BigInt(exponent - 1);
  return value < 0 ? -magnitude : magnitude;
}

/** The sign of a × b + c - nearest, from the words of those four doubles. */
const signOfExcess = opaque("signOfExcess", (a0, a1, b0, b1, c0, c1, nearest0, nearest1) => {
  const [a, b, c, nearest] = [doubleOf(a0, a1), doubleOf(b0, b1), doubleOf(c0, c1), doubleOf(nearest0, nearest1)];
  if (![a, b, c].every(Number.isFinite)) return 0;
  if (!Number.isFinite(nearest)) return -Math.sign(nearest);
  const excess = inUnits(a) * inUnits(b) + ((inUnits(c) - inUnits(nearest)) << UNIT_EXPONENT);
  return Math.sign(Number(excess)) | 0;
});

function directedFma<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  const rounding = roundingOf(format.group, context);
  // Rounding down makes an exact zero sum negative.
  const nearest =
    rounding === "down"
      ? format.negate(format.compute("fma", [format.negate(a), b, format.negate(c)], context))
      : format.compute("fma", [a, b, c], context);
  const doubles = [a, b, c, nearest].map((value) => DOUBLE.narrow(format.toDouble(value)));
  const sign = signOfExcess(...doubles.flatMap(({ low, high }) => [low, high]));
  return direct(format, nearest, { above: ltS(0, sign), below: ltS(sign, 0) }, rounding, context);
}

export const roundsToNearest = <T>(format: FloatFormat<T>, context: LoweringContext): boolean =>
  roundingOf(format.group, context) === "nearest";

export function addFloats<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("add", [a, b], context);
  return directedFma(format, a, format.powerOfTwo(0), b, context);
}

export function subtractFloats<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("sub", [a, b], context);
  return addFloats(format, a, format.negate(b), context);
}

export function multiplyFloats<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("mul", [a, b], context);
  const zeroOfSameSign = format.withSign(format.fromTop(0), OPS.xor(format.top(a), format.top(b)));
  return directedFma(format, a, b, zeroOfSameSign, context);
}

export function fusedMultiplyAdd<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("fma", [a, b, c], context);
  return directedFma(format, a, b, c, context);
}

/** `v_mad` rounds twice, and flushes its product whatever the mode says. Its sources and result are flushed too. */
export function unfusedMultiplyAdd<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  const product = format.flush(multiplyFloats(format, format.flush(a), format.flush(b), context));
  return format.flush(addFloats(format, product, format.flush(c), context));
}

/** The result of a conversion, from the `nearest` one and the `exact` source as a double. */
export function roundConversion<T>(
  format: FloatFormat<T>,
  nearest: T,
  exact: Expr,
  context: LoweringContext,
  group: ModeGroup = format.group,
): T {
  const rounding = roundingOf(group, context);
  if (rounding === "nearest") return nearest;
  const rounded = format.toDouble(nearest);
  return direct(format, nearest, { above: ltD(rounded, exact), below: ltD(exact, rounded) }, rounding, context);
}

/** An f32 as an f16. */
export const roundToHalf = (float: Expr, context: LoweringContext): Expr =>
  roundConversion(HALF, HALF.narrow(float, context), OPS.doubleFromFloat(float), context);

/** a × 2^exponent, in three steps that span the whole range. Only the last can round a result that is not zero. */
export function scaleByPowerOfTwo<T>(format: FloatFormat<T>, a: T, exponent: Value, context: LoweringContext): T {
  const limit = (wanted: Value) => minS(maxS(wanted, 1 - format.bias), format.bias);
  const last = limit(exponent);
  const rest = sub(exponent, last);
  const middle = limit(rest);
  const steps = [limit(sub(rest, middle)), middle, last];
  return steps.reduce((value, step) => multiplyFloats(format, value, format.powerOfTwo(step), context), a);
}
