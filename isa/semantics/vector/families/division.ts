import { VCC } from "../../../registers.js";
import { constant, type Expr, maskBit, OPS, type Value } from "../../expr.js";
import { geS, leS, not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { F32, F64, type FloatType, forEachFloat, withCarry } from "../data-types.js";
import { type Definition, valu } from "../definition.js";
import { fusedMultiplyAdd, multiplyFloats, roundsToNearest } from "../float/arithmetic.js";
import type { FloatFormat } from "../float/format.js";

// The steps around Newton's method in an IEEE division: scale the sources into a safe range, undo that, and mend the
// special cases. The manuals' pseudocode shows only the scaling of `v_div_fmas` upwards, and by too little; the factors
// here are those that undo `v_div_scale`.

const { and, ltS, or, select, sub, xor } = OPS;

interface Scaling {
  readonly fractionBits: number;
  /** The exponent of the factor. */
  readonly step: number;
  /** The difference of exponents from which a quotient counts as huge. */
  readonly hugeGap: number;
  /** The biased exponent up to which the remainder of a numerator could underflow. */
  readonly tinyNumerator: number;
}

const SINGLE_SCALING: Scaling = { fractionBits: 23, step: 64, hugeGap: 96, tinyNumerator: 23 };
const DOUBLE_SCALING: Scaling = { fractionBits: 52, step: 128, hugeGap: 768, tinyNumerator: 53 };

/** The result of the first case whose flag is set. */
const firstOf = (cases: readonly (readonly [flag: Expr, result: Value])[], otherwise: Expr): Expr =>
  cases.reduceRight((later, [flag, result]) => select(flag, result, later), otherwise);

/** `value` is the numerator or the denominator. The carry says that the two are scaled differently. */
function divisionScale<T>(
  format: FloatFormat<T>,
  { step, hugeGap, tinyNumerator }: Scaling,
  [value, denominator, numerator]: readonly T[],
  context: LoweringContext,
): { value: T; carry: Expr } {
  const numeratorExponent = format.biasedExponent(numerator);
  const isDenominator = format.compare("eq", value, denominator);
  const hugeQuotient = geS(sub(numeratorExponent, format.biasedExponent(denominator)), hugeGap);
  const tinyQuotient = format.isTiny(format.compute("div", [numerator, denominator], context));
  const tinyDenominator = format.isTiny(denominator);
  const tinyReciprocal = ltS(format.top(format.powerOfTwo(format.bias - 1)), format.magnitude(denominator));
  const exponent = firstOf(
    [
      [hugeQuotient, and(isDenominator, step)],
      [tinyDenominator, step],
      [tinyReciprocal, and(or(isDenominator, not(tinyQuotient)), -step)],
      [tinyQuotient, and(format.compare("eq", value, numerator), step)],
      [leS(numeratorExponent, tinyNumerator), step],
    ],
    constant(0),
  );
  const hasZero = or(format.isZero(numerator), format.isZero(denominator));
  const scaled = format.compute("mul", [value, format.powerOfTwo(exponent)], context);
  return {
    value: format.select(hasZero, format.fromTop(format.infinity | format.quietBit), scaled),
    carry: and(not(hasZero), or(hugeQuotient, tinyQuotient)),
  };
}

/** (a × b + c) × 2^±step where VCC is set: upwards if `c`, the estimate of the quotient, is at least 2. */
function scaledFma<T>(
  format: FloatFormat<T>,
  { step, fractionBits }: Scaling,
  [a, b, c]: readonly T[],
  context: LoweringContext,
): T {
  const exponent = and(maskBit(VCC), select(ltS(format.bias, format.biasedExponent(c)), step, -step));
  const factor = format.powerOfTwo(exponent);
  const sum = fusedMultiplyAdd(format, a, b, c, context);
  const scaled = multiplyFloats(format, sum, factor, context);
  if (!roundsToNearest(format, context)) return scaled;

  // A denormal result was rounded twice. That matters if `sum` fell midway between two denormals but was not exact.
  const lost = format.compute("sub", [sum, format.compute("mul", [scaled, format.powerOfTwo(step)], context)], context);
  const halfUnit = format.powerOfTwo(step - format.bias - fractionBits);
  const wasMidway = and(ltS(exponent, 0), format.compare("eq", format.abs(lost), halfUnit));
  const error = format.compute("fma", [a, b, format.compute("sub", [c, sum], context)], context);
  const wentWrongWay = and(not(format.isZero(error)), not(xor(format.isNegative(error), format.isNegative(lost))));
  const towardSum = or(xor(format.isNegative(lost), format.isNegative(sum)), 1);
  return format.step(scaled, and(and(wasMidway, wentWrongWay), towardSum));
}

/** A quotient that is not finite, from sources that are, has overflowed. */
function divisionFixup<T>(format: FloatFormat<T>, quotient: T, denominator: T, numerator: T): T {
  const isInfinite = or(format.isZero(denominator), format.isInfinite(numerator));
  const isZero = or(format.isInfinite(denominator), format.isZero(numerator));
  const overflows = or(isInfinite, not(format.isFinite(quotient)));
  const magnitude = format.select(
    isZero,
    format.fromTop(0),
    format.select(overflows, format.fromTop(format.infinity), quotient),
  );
  const number = format.withSign(magnitude, xor(format.top(denominator), format.top(numerator)));
  const invalid = format.fromTop(format.signBit | format.infinity | format.quietBit);
  const numeratorIsNan = format.isNan(numerator);
  const nan = format.quiet(format.select(numeratorIsNan, numerator, denominator));
  const ordered = format.select(and(isInfinite, isZero), invalid, number);
  return format.select(or(numeratorIsNan, format.isNan(denominator)), nan, ordered);
}

function scalingSteps<T>(type: FloatType<T>, scaling: Scaling): Definition[] {
  const { format, raw } = type;
  return [
    valu(`v_div_scale_${format.name}`, withCarry(type), [type, type, type], (a, b, c, context) =>
      divisionScale(format, scaling, [a, b, c], context),
    ),
    valu(`v_div_fmas_${format.name}`, type, [raw, raw, raw], (a, b, c, context) =>
      scaledFma(format, scaling, [a, b, c], context),
    ),
  ];
}

export const DIVISION = [
  ...scalingSteps(F32, SINGLE_SCALING),
  ...scalingSteps(F64, DOUBLE_SCALING),
  ...forEachFloat((type) => [
    valu(
      [`v_div_fixup_${type.format.name}`, `v_div_fixup_legacy_${type.format.name}`],
      type,
      [type, type, type],
      (quotient, denominator, numerator) => divisionFixup(type.format, quotient, denominator, numerator),
    ),
  ]),
];
