import { type Expr, OPS } from "../../expr.js";
import { bitsOfFloat } from "../../float-bits.js";
import { constantValue, ne, not, SIGN_BIT } from "../../logic.js";
import { shiftToNearest } from "../half.js";
import { SINGLE } from "./format.js";
import { largestCode, type SmallFloat } from "./small.js";

// Small floats that are ordinary numbers, to and from f32, in primitives. A scale is an f32 with no sign and no fraction.

const { addF, and, ltS, ltU, minS, mulF, or, select, shl, shrS, shrU, sub } = OPS;

type Usual = readonly [value: Expr, isRight: Expr];

/** The sign, the exponent and the fraction in the places that those of an f32 end at. */
export function alignedFields({ bits, fractionBits }: SmallFloat, word: Expr): Expr {
  const shift = SINGLE.topFractionBits - fractionBits;
  return and(shrS(shl(word, 32 - bits), 32 - bits - shift), SIGN_BIT | ((2 ** (bits - 1) - 1) << shift));
}

/** Multiplies by the difference of the biases. */
export const numberOfFields = ({ bias }: SmallFloat, fields: Expr): Expr =>
  mulF(fields, bitsOfFloat(2 ** (SINGLE.bias - bias)));

const LARGEST_SCALE = bitsOfFloat(2 ** (SINGLE.bias - 1));

/** Whether it and its reciprocal are normal. */
const isModerate = (scale: Expr): Expr => ltU(sub(scale, SINGLE.smallestNormal), LARGEST_SCALE);

const scaled = (float: Expr, factor: Expr): Expr =>
  constantValue(factor) === bitsOfFloat(1) ? float : mulF(float, factor);

export function decodeNumber(format: SmallFloat, code: Expr, scale: Expr): Usual {
  const signBit = 1 << (format.bits - 1);
  const isNumber =
    format.specials === "fnuz" ? ne(code, signBit) : ltS(and(code, signBit - 1), largestCode(format) + 1);
  return [scaled(numberOfFields(format, alignedFields(format, code)), scale), and(isNumber, isModerate(scale))];
}

/** It rounds to nearest even. */
export function encodeNumber(format: SmallFloat, float: Expr, scale: Expr, saturates: boolean): Usual {
  const { bits, fractionBits, bias, specials } = format;
  const magnitude = scaled(and(float, ~SIGN_BIT), sub(2 * bitsOfFloat(1), scale));
  const rebiased = sub(magnitude, (SINGLE.bias - bias) << SINGLE.topFractionBits);
  const normal = shiftToNearest(rebiased, SINGLE.topFractionBits - fractionBits);
  // The last place of this f32 is that of a denormal, so adding it rounds.
  const rounder = bitsOfFloat(2 ** (1 - bias - fractionBits + SINGLE.topFractionBits));
  const code = select(ltS(magnitude, bitsOfFloat(2 ** (1 - bias))), sub(addF(magnitude, rounder), rounder), normal);
  const sign = and(shl(shrU(float, 31), bits - 1), specials === "fnuz" ? ne(code, 0) : -1);
  const isInRange = saturates || specials === "none" ? -1 : not(ltS(largestCode(format), code));
  const isRight = and(and(SINGLE.isFinite(magnitude), isInRange), isModerate(scale));
  return [or(sign, minS(code, largestCode(format))), isRight];
}
