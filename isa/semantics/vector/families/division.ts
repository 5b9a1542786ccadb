import { VCC } from "../../../registers.js";
import { constant, type Expr, maskBit, OPS, type Value } from "../../expr.js";
import { geS, leS, not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { F32, F64, type FloatType, forEachFloat, withCarry } from "../data-types.js";
import { type Definition, valu } from "../definition.js";
import { roundedFma, roundedProduct, roundsToNearest } from "../float/arithmetic.js";
import type { FloatFormat } from "../float/format.js";
import { selectRarely, withNanOf } from "../float/nans.js";
import { errorOfSum } from "../float/odd.js";

// The steps around Newton's method in an IEEE division: scale the sources into a safe range, undo that, and mend the
// special cases. The manuals' pseudocode is wrong about the first two. Cards decide by the biased exponents alone, and
// `v_div_fmas` scales by the factors that undo `v_div_scale`.

const { and, ltS, ltU, or, rarely, select, sub, xor } = OPS;

interface Scaling {
  readonly fractionBits: number;
  /** The exponent of the factor. */
  readonly step: number;
  /** The difference of exponents from which a quotient counts as huge, or as tiny. */
  readonly hugeGap: number;
  /** The biased exponent up to which the remainder of a numerator could underflow. */
  readonly tinyNumerator: number;
}

const SINGLE_SCALING: Scaling = { fractionBits: 23, step: 64, hugeGap: 96, tinyNumerator: 24 };
const DOUBLE_SCALING: Scaling = { fractionBits: 52, step: 128, hugeGap: 768, tinyNumerator: 53 };
/** An f16 is divided in f32, and needs no scaling. */
const SCALINGS = { f16: undefined, f32: SINGLE_SCALING, f64: DOUBLE_SCALING };

/** The result of the first case whose flag is set. */
const firstOf = (cases: readonly (readonly [flag: Expr, result: Value])[], otherwise: Expr): Expr =>
  cases.reduceRight((later, [flag, result]) => select(flag, result, later), otherwise);

/** A flag that is set unless both are normal, and so far from the ends of the range and each other that nothing is scaled. */
function isExtreme<T>(format: FloatFormat<T>, { hugeGap, tinyNumerator }: Scaling, denominator: T, numerator: T): Expr {
  const [above, below] = [format.biasedExponent(numerator), format.biasedExponent(denominator)];
  const isOutside = (value: Expr, least: number, most: number): Expr => ltU(most - least, sub(value, least));
  const isFarOut = or(isOutside(above, tinyNumerator + 1, 2 * format.bias), isOutside(below, 1, 2 * format.bias - 2));
  return or(isFarOut, isOutside(sub(above, below), 1 - hugeGap, hugeGap - 1));
}

/** `value` is the numerator or the denominator. The carry says that the two are scaled differently. */
function divisionScale<T>(
  format: FloatFormat<T>,
  scaling: Scaling,
  [value, denominator, numerator]: readonly T[],
  context: LoweringContext,
): { value: T; carry: Expr } {
  const { step, hugeGap, tinyNumerator } = scaling;
  const numeratorExponent = format.biasedExponent(numerator);
  const denominatorExponent = format.biasedExponent(denominator);
  const gap = sub(numeratorExponent, denominatorExponent);
  const [hugeQuotient, tinyQuotient] = [geS(gap, hugeGap), leS(gap, -hugeGap)];
  const tinyReciprocal = geS(denominatorExponent, 2 * format.bias - 1);
  const isDenominator = format.compare("eq", value, denominator);
  const exponent = firstOf(
    [
      [hugeQuotient, and(isDenominator, step)],
      [format.isTiny(denominator), step],
      [tinyReciprocal, and(or(isDenominator, not(tinyQuotient)), -step)],
      [tinyQuotient, and(not(isDenominator), step)],
      [leS(numeratorExponent, tinyNumerator), step],
    ],
    constant(0),
  );
  const hasZero = or(format.isZero(numerator), format.isZero(denominator));
  const scaled = withNanOf(
    format,
    roundedProduct(format, value, format.powerOfTwo(exponent), context),
    [value],
    context,
  );
  const isRare = or(isExtreme(format, scaling, denominator, numerator), not(format.isFinite(value)));
  return {
    value: selectRarely(format, isRare, format.select(hasZero, format.invalid, scaled), value),
    carry: rarely(isRare, or(hugeQuotient, tinyQuotient), 0),
  };
}

/** What `sum`, the rounded a × b + c, lost. Only its sign, and whether it is zero, are exact. */
function errorOfFma<T>(format: FloatFormat<T>, [a, b, c]: readonly T[], sum: T, context: LoweringContext): T {
  const { add, sub, fma } = format.operators;
  const [addend, minusSum] = [format.widen(c), format.widen(format.negate(sum))];
  const rest = add(addend, minusSum);
  const error = add(fma(format.widen(a), format.widen(b), rest), errorOfSum(addend, minusSum, rest, add, sub));
  return format.narrow(error, context);
}

/** `sum` × 2^±step, as if it had not been rounded: upwards if `c`, the estimate of the quotient, is at least 2. */
function scaledSum<T>(
  format: FloatFormat<T>,
  { step, fractionBits }: Scaling,
  [a, b, c]: readonly T[],
  sum: T,
  context: LoweringContext,
): T {
  const goesUp = ltS(format.bias, format.biasedExponent(c));
  const scaled = roundedProduct(format, sum, format.powerOfTwo(select(goesUp, step, -step)), context);
  if (!roundsToNearest(format, context)) return scaled;

  // A denormal result was rounded twice. That matters if `sum` fell midway between two denormals but was not exact.
  const lost = format.compute("sub", [sum, format.compute("mul", [scaled, format.powerOfTwo(step)], context)], context);
  const halfUnit = format.powerOfTwo(step - format.bias - fractionBits);
  const wasMidway = and(not(goesUp), format.compare("eq", format.abs(lost), halfUnit));
  const error = errorOfFma(format, [a, b, c], sum, context);
  const wentWrongWay = and(not(format.isZero(error)), not(xor(format.isNegative(error), format.isNegative(lost))));
  const towardSum = or(xor(format.isNegative(lost), format.isNegative(sum)), 1);
  return format.step(scaled, and(and(wasMidway, wentWrongWay), towardSum));
}

/** It scales where VCC is set. */
function divisionFma<T>(
  format: FloatFormat<T>,
  scaling: Scaling,
  [a, b, c]: readonly T[],
  context: LoweringContext,
): T {
  const sum = roundedFma(format, a, b, c, context);
  const scaled = scaledSum(format, scaling, [a, b, c], sum, context);
  const withNan = (result: T): T => format.passNan(result, a, b, c, format.quietBit);
  return selectRarely(format, maskBit(VCC), withNan(scaled), withNan(sum));
}

/** What a result rounds to that is far too large or too small: a product of two powers of two, with this sign. */
function beyondRange<T>(format: FloatFormat<T>, exponent: number, sign: Expr, context: LoweringContext): T {
  const factor = format.powerOfTwo(exponent);
  if (roundsToNearest(format, context)) return format.fromTop(exponent > 0 ? format.infinity : 0);
  return roundedProduct(format, format.withSign(factor, sign), factor, context);
}

/** The quotient that is given is wrong if it is not finite, or if the exponents show that it underflows. */
function ordinaryQuotient<T>(
  format: FloatFormat<T>,
  [quotient, denominator, numerator]: readonly T[],
  sign: Expr,
  context: LoweringContext,
): T {
  const unlessTiny = format.select(
    format.isFinite(quotient),
    quotient,
    beyondRange(format, format.bias, sign, context),
  );
  const scaling = SCALINGS[format.name];
  if (!scaling) return unlessTiny;
  const gap = sub(format.biasedExponent(numerator), format.biasedExponent(denominator));
  const tiny = format.flushOutput(beyondRange(format, 1 - format.bias, sign, context), context);
  return format.select(ltS(gap, -format.bias - scaling.fractionBits), tiny, unlessTiny);
}

function divisionFixup<T>(format: FloatFormat<T>, sources: readonly T[], context: LoweringContext): T {
  const [quotient, denominator, numerator] = sources;
  const sign = xor(format.top(denominator), format.top(numerator));
  const isInfinite = or(format.isZero(denominator), format.isInfinite(numerator));
  const isZero = or(format.isInfinite(denominator), format.isZero(numerator));
  const extreme = format.fromTop(and(isInfinite, format.infinity));
  const magnitude = format.select(or(isInfinite, isZero), extreme, ordinaryQuotient(format, sources, sign, context));
  const numeratorIsNan = format.isNan(numerator);
  const nan = format.quiet(format.select(numeratorIsNan, numerator, denominator));
  const ordered = format.select(and(isInfinite, isZero), format.invalid, format.withSign(magnitude, sign));
  const result = format.select(or(numeratorIsNan, format.isNan(denominator)), nan, ordered);
  const scaling = SCALINGS[format.name];
  if (!scaling) return result;
  const isRare = or(isExtreme(format, scaling, denominator, numerator), not(format.isFinite(quotient)));
  return selectRarely(format, isRare, result, format.withSign(quotient, sign));
}

function scalingSteps<T>(type: FloatType<T>, scaling: Scaling): Definition[] {
  const { format, raw } = type;
  return [
    valu(`v_div_scale_${format.name}`, withCarry(type), [type, type, type], (a, b, c, context) =>
      divisionScale(format, scaling, [a, b, c], context),
    ),
    valu(`v_div_fmas_${format.name}`, type, [raw, raw, raw], (a, b, c, context) =>
      divisionFma(format, scaling, [a, b, c], context),
    ),
  ];
}

export const DIVISION = [
  ...scalingSteps(F32, SINGLE_SCALING),
  ...scalingSteps(F64, DOUBLE_SCALING),
  ...forEachFloat((type) => [
    valu(
      [`v_div_fixup_${type.format.name}`, `v_div_fixup_legacy_${type.format.name}`],
      type.unflushed,
      [type.raw, type, type],
      (a, b, c, context) => divisionFixup(type.format, [a, b, c], context),
    ),
  ]),
];
