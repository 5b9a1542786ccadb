import { type Expr, OPS, opaque, toExpr, type Value } from "../../expr.js";
import { doubleOf, highWordOf, lowWordOf } from "../../float-bits.js";
import { not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { DOUBLE, type FloatFormat, HALF, SINGLE } from "./format.js";
import {
  flushesOutputs,
  type ModeGroup,
  type Rounding,
  roundingOf,
  saturatesOverflow,
  withoutSaturation,
} from "./mode.js";
import { selectRarely, withNanOf } from "./nans.js";

// Arithmetic in the rounding mode of the MODE register. The caller flushes what is denormal.
//
// Primitives round to nearest. A directed result is that one or its neighbour, by the side on which the exact one lies.

const { and, eq, ltD, ltS, maxS, minS, or, select, sub } = OPS;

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

// The three `rounded` operations leave it open which NaN comes out.

function roundedSum<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("add", [a, b], context);
  return directedFma(format, a, format.powerOfTwo(0), b, context);
}

export function roundedProduct<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("mul", [a, b], context);
  const zeroOfSameSign = format.withSign(format.fromTop(0), OPS.xor(format.top(a), format.top(b)));
  return directedFma(format, a, b, zeroOfSameSign, context);
}

export function roundedFma<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  if (roundsToNearest(format, context)) return format.compute("fma", [a, b, c], context);
  return directedFma(format, a, b, c, context);
}

/**
 * A card that flushes rounds to the full precision first. So it also flushes a result that would reach the smallest
 * normal only by the coarser rounding of denormals. `doubled` computes twice the result, which has that precision.
 */
function flushRoundedUp<T>(format: FloatFormat<T>, result: T, doubled: () => T, context: LoweringContext): T {
  if (!flushesOutputs(format.group, context)) return result;
  const isBelowNormals = ltS(format.magnitude(doubled()), 2 * format.smallestNormal);
  const inDoubt = format.select(isBelowNormals, format.zeroOfSign(result), result);
  return selectRarely(format, eq(format.magnitude(result), format.smallestNormal), inDoubt, result);
}

/** Where this overflows, a result near the smallest normal was exact, and the infinity or NaN leaves it alone. */
const twice = <T>(format: FloatFormat<T>, a: T, context: LoweringContext): T =>
  format.compute("add", [a, a], withoutSaturation(context));

export const addFloats = <T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T =>
  withNanOf(format, roundedSum(format, a, b, context), [a, b], context);

export function subtractFloats<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  const difference = roundsToNearest(format, context)
    ? format.compute("sub", [a, b], context)
    : roundedSum(format, a, format.negate(b), context);
  return withNanOf(format, difference, [a, b], context);
}

export function multiplyFloats<T>(format: FloatFormat<T>, a: T, b: T, context: LoweringContext): T {
  const doubled = () => roundedProduct(format, twice(format, a, context), b, context);
  const product = withNanOf(format, roundedProduct(format, a, b, context), [a, b], context);
  return flushRoundedUp(format, product, doubled, context);
}

export function fusedMultiplyAdd<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  const doubled = () => roundedFma(format, twice(format, a, context), b, twice(format, c, context), context);
  const sum = withNanOf(format, roundedFma(format, a, b, c, context), [a, b, c], context);
  return flushRoundedUp(format, sum, doubled, context);
}

/** `v_mad` rounds twice, and flushes the product in between. */
export function unfusedMultiplyAdd<T>(format: FloatFormat<T>, a: T, b: T, c: T, context: LoweringContext): T {
  const product = format.flush(roundedProduct(format, a, b, context));
  return withNanOf(format, roundedSum(format, product, c, context), [a, b, c], context);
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

/** A double as an f32. It rounds by the f64 mode, which is the one that LLVM sets for it. */
export function roundToFloat(double: Expr, context: LoweringContext): Expr {
  const round = (value: Expr) => roundConversion(SINGLE, OPS.doubleToFloat(value), value, context, DOUBLE.group);
  return flushRoundedUp(SINGLE, round(double), () => round(OPS.addD(double, double)), context);
}

/** An f32 as an f16. A NaN keeps its sign and the start of its payload. */
export function roundToHalf(float: Expr, context: LoweringContext): Expr {
  const round = (value: Expr) =>
    roundConversion(HALF, HALF.narrow(value, context), OPS.doubleFromFloat(value), context);
  return flushRoundedUp(HALF, round(float), () => round(OPS.addF(float, float)), context);
}

/** a × 2^exponent, in three steps that span the whole range. Only the last can round a result that is not zero. */
export function scaleByPowerOfTwo<T>(format: FloatFormat<T>, a: T, exponent: Value, context: LoweringContext): T {
  const limit = (wanted: Value) => minS(maxS(wanted, 1 - format.bias), format.bias);
  const last = limit(exponent);
  const rest = sub(exponent, last);
  const middle = limit(rest);
  const scale = (value: T, step: Expr) => roundedProduct(format, value, format.powerOfTwo(step), context);
  const almost = [limit(sub(rest, middle)), middle].reduce(scale, a);
  const needsSteps = OPS.ltU(2 * format.bias - 1, OPS.add(exponent, format.bias - 1));
  const product = selectRarely(format, needsSteps, scale(almost, last), scale(a, toExpr(exponent)));
  const scaled = withNanOf(format, product, [a], context);
  return flushRoundedUp(format, scaled, () => scale(twice(format, almost, context), last), context);
}
