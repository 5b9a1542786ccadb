import { type Expr, OPS, type Value } from "../expr.js";
import { bitsOfFloat } from "../float-bits.js";
import { fieldU, SIGN_BIT } from "../logic.js";

// f16 and bf16, to and from f32. A 16-bit argument may have anything above it; a 16-bit result has zeros.

const { add, addF, and, eq, floatToS, ltS, minS, mulF, or, select, shl, shrS, shrU, sub } = OPS;

const FLOAT_INFINITY = 0x7f800000;
const HALF_INFINITY = 0x7c00;
const HALF_SIGN = 0x8000;
const HALF_QUIET_NAN = 0x7e00;
const HALF_FRACTION_BITS = 10;
const BFLOAT_QUIET_BIT = 0x40;
/** How many more fraction bits an f32 has, and how much larger its bias is. */
const EXTRA_FRACTION_BITS = 13;
const EXTRA_BIAS = 112;
const SMALLEST_NORMAL_HALF = bitsOfFloat(2 ** -14);
/** An f32 whose last place is that of a denormal f16, so that adding it rounds. */
const DENORMAL_ROUNDER = bitsOfFloat(0.5);

/** Exact, and keeps a NaN's payload. */
export function floatFromHalf(half: Value): Expr {
  const fields = SIGN_BIT | (0x7fff << EXTRA_FRACTION_BITS);
  const aligned = and(shrS(shl(half, 16), 16 - EXTRA_FRACTION_BITS), fields);
  const isSpecial = eq(and(half, HALF_INFINITY), HALF_INFINITY);
  return or(mulF(aligned, bitsOfFloat(2 ** EXTRA_BIAS)), and(isSpecial, FLOAT_INFINITY));
}

/** Drops low bits, rounding to nearest even. */
export const shiftToNearest = (bits: Value, dropped: number): Expr =>
  shrU(add(add(bits, 2 ** (dropped - 1) - 1), fieldU(bits, dropped, 1)), dropped);

function assembleHalf(float: Value, magnitude: Expr, normal: Expr, denormal: Expr, saturates: boolean): Expr {
  const limit = saturates ? add(HALF_INFINITY, ltS(magnitude, FLOAT_INFINITY)) : HALF_INFINITY;
  const number = minS(select(ltS(magnitude, SMALLEST_NORMAL_HALF), denormal, normal), limit);
  const nan = or(fieldU(float, EXTRA_FRACTION_BITS, HALF_FRACTION_BITS), HALF_QUIET_NAN);
  return or(select(ltS(FLOAT_INFINITY, magnitude), nan, number), and(shrU(float, 16), HALF_SIGN));
}

const rebias = (magnitude: Expr): Expr => sub(magnitude, EXTRA_BIAS << 23);

/** Rounds to nearest even. If it `saturates`, a finite value that is too large gives the largest f16. */
export function halfFromFloat(float: Value, saturates = false): Expr {
  const magnitude = and(float, ~SIGN_BIT);
  const normal = shiftToNearest(rebias(magnitude), EXTRA_FRACTION_BITS);
  const denormal = sub(addF(magnitude, DENORMAL_ROUNDER), DENORMAL_ROUNDER);
  return assembleHalf(float, magnitude, normal, denormal, saturates);
}

export function halfFromFloatTowardZero(float: Value): Expr {
  const magnitude = and(float, ~SIGN_BIT);
  const normal = shrU(rebias(magnitude), EXTRA_FRACTION_BITS);
  const denormal = floatToS(mulF(magnitude, bitsOfFloat(2 ** 24)));
  return assembleHalf(float, magnitude, normal, denormal, true);
}

/** The flag is set for every f32 that is such a tie, and for a few more among the denormal f16 values. */
export function mayBeMidwayBetweenHalves(float: Value): Expr {
  const halfUnit = 1 << (EXTRA_FRACTION_BITS - 1);
  const magnitude = and(float, ~SIGN_BIT);
  const isDenormal = and(ltS(0, magnitude), ltS(magnitude, SMALLEST_NORMAL_HALF));
  return eq(or(and(float, 2 * halfUnit - 1), and(isDenormal, halfUnit)), halfUnit);
}

export const floatFromBfloat = (bfloat: Value): Expr => shl(bfloat, 16);

/** Rounds to nearest even. */
export function bfloatFromFloat(float: Value): Expr {
  const isNan = ltS(FLOAT_INFINITY, and(float, ~SIGN_BIT));
  return select(isNan, or(shrU(float, 16), BFLOAT_QUIET_BIT), shiftToNearest(float, 16));
}
