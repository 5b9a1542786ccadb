import type { Modifiers } from "../../../instruction.js";
import { OPS } from "../../expr.js";
import type { LoweringContext } from "../../operation.js";
import { roundedProduct } from "./arithmetic.js";
import type { FloatFormat } from "./format.js";
import { clampsNanToZero, obeysOmod } from "./mode.js";

// omod and clamp. They come after the result has been rounded to its format, so `div:2` undoes no overflow.

const { ltS, or } = OPS;

/** The exponents of `mul:2`, `mul:4` and `div:2`. */
const OMOD_EXPONENTS = [0, 1, 2, -1];

/** A zero or a denormal becomes +0. A normal number that is too small to be halved becomes a zero of its own sign. */
function scale<T>(format: FloatFormat<T>, value: T, exponent: number, context: LoweringContext): T {
  const product = roundedProduct(format, value, format.powerOfTwo(exponent), context);
  const underflows = exponent < 0 ? ltS(format.magnitude(value), 2 * format.smallestNormal) : 0;
  const ofNormal = format.select(underflows, format.zeroOfSign(value), product);
  return format.select(format.isTiny(value), format.fromTop(0), format.select(format.isNan(value), value, ofNormal));
}

function clampToUnit<T>(format: FloatFormat<T>, value: T, context: LoweringContext): T {
  const [zero, one] = [format.fromTop(0), format.powerOfTwo(0)];
  const atMostOne = format.select(ltS(format.magnitude(value), format.top(one)), value, one);
  if (clampsNanToZero(context))
    return format.select(or(format.isNegative(value), format.isNan(value)), zero, atMostOne);
  return format.select(format.isNan(value), value, format.select(format.isNegative(value), zero, atMostOne));
}

export function withOutputModifiers<T>(
  format: FloatFormat<T>,
  value: T,
  context: LoweringContext,
  { omod, clamp }: Modifiers,
): T {
  const scaled = omod && obeysOmod(format.group, context) ? scale(format, value, OMOD_EXPONENTS[omod], context) : value;
  return clamp ? clampToUnit(format, scaled, context) : scaled;
}
