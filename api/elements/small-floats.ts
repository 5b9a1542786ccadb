import { doubleOf, highWordOf } from "../../isa/semantics/float-bits.js";
import { type SmallFloat, smallFloatBits } from "../../isa/semantics/vector/float/small.js";

export const BF16: SmallFloat = { name: "bf16", bits: 16, fractionBits: 7, bias: 127, specials: "ieee" };

const DOUBLE_BIAS = 1023;
const DOUBLE_EXPONENT_SHIFT = 20;
/** Adding this leaves a double no bits for a fraction, so the addition rounds to the nearest even integer. */
const ROUNDER = 2 ** 52;

const nearestEven = (units: number): number => units + ROUNDER - ROUNDER;

/** Rounds to nearest even. Normal values take a short way, since a fill may have millions of them. */
export function encodeSmallFloat(format: SmallFloat, value: number): number {
  const { bits, fractionBits, bias, specials } = format;
  const signBit = 1 << (bits - 1);
  const quietNan = signBit - (1 << (fractionBits - 1));
  if (Number.isNaN(value) && specials === "ieee") return quietNan;

  const magnitude = Math.abs(value);
  const exponent = (highWordOf(magnitude) >>> DOUBLE_EXPONENT_SHIFT) - DOUBLE_BIAS;
  if (exponent <= -bias || exponent >= bias - 1) return smallFloatBits(format, value, nearestEven, false);
  const unitsPerOne = doubleOf(0, (DOUBLE_BIAS + fractionBits - exponent) << DOUBLE_EXPONENT_SHIFT);
  return (value < 0 ? signBit : 0) + ((exponent + bias - 1) << fractionBits) + nearestEven(magnitude * unitsPerOne);
}
