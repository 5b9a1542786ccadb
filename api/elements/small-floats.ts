/** A float format that JavaScript has no array for. */
export interface SmallFloat {
  readonly bits: number;
  readonly fractionBits: number;
  readonly bias: number;
  /** The code of the largest finite value. */
  readonly largest: number;
  readonly hasInfinity: boolean;
  /** Where this is the sign bit alone, the format has no negative zero. */
  readonly nan: number;
}

export const F16: SmallFloat = {
  bits: 16,
  fractionBits: 10,
  bias: 15,
  largest: 0x7bff,
  hasInfinity: true,
  nan: 0x7e00,
};
export const BF16: SmallFloat = { ...F16, fractionBits: 7, bias: 127, largest: 0x7f7f, nan: 0x7fc0 };
export const E5M2: SmallFloat = { bits: 8, fractionBits: 2, bias: 15, largest: 0x7b, hasInfinity: true, nan: 0x7e };
export const E4M3: SmallFloat = { bits: 8, fractionBits: 3, bias: 7, largest: 0x7e, hasInfinity: false, nan: 0x7f };
export const E5M2_FNUZ: SmallFloat = { ...E5M2, bias: 16, largest: 0x7f, hasInfinity: false, nan: 0x80 };
export const E4M3_FNUZ: SmallFloat = { ...E4M3, bias: 8, largest: 0x7f, nan: 0x80 };

export function decodeSmallFloat(format: SmallFloat, code: number): number {
  const signBit = 1 << (format.bits - 1);
  const sign = code & signBit ? -1 : 1;
  const magnitude = code & (signBit - 1);
  if (format.hasInfinity && magnitude === format.largest + 1) return sign * Number.POSITIVE_INFINITY;
  if (code === format.nan || magnitude > format.largest) return Number.NaN;
  const exponent = Math.max(magnitude >> format.fractionBits, 1);
  const significand = magnitude - ((exponent - 1) << format.fractionBits);
  return sign * significand * powerOfTwo(exponent - format.bias - format.fractionBits);
}

const DOUBLE_BIAS = 1023;
const DOUBLE_EXPONENT_SHIFT = 20;
const double = new DataView(new ArrayBuffer(8));

function exponentOf(magnitude: number): number {
  double.setFloat64(0, magnitude);
  return (double.getUint32(0) >>> DOUBLE_EXPONENT_SHIFT) - DOUBLE_BIAS;
}

function powerOfTwo(exponent: number): number {
  double.setUint32(0, (exponent + DOUBLE_BIAS) << DOUBLE_EXPONENT_SHIFT);
  double.setUint32(4, 0);
  return double.getFloat64(0);
}

/** Adding this leaves a double no bits for a fraction, so the addition rounds to the nearest even integer. */
const ROUNDER = 2 ** 52;

/** Rounds to nearest even. What is too large becomes infinity, or NaN in a format without one. */
export function encodeSmallFloat(format: SmallFloat, value: number): number {
  if (Number.isNaN(value)) return format.nan;
  const sign = value < 0 || Object.is(value, -0) ? 1 << (format.bits - 1) : 0;
  const exponent = Math.max(exponentOf(Math.abs(value)), 1 - format.bias);
  const significand = Math.abs(value) * powerOfTwo(format.fractionBits - exponent) + ROUNDER - ROUNDER;
  const magnitude = ((exponent + format.bias - 1) << format.fractionBits) + significand;
  if (!(magnitude <= format.largest)) return format.hasInfinity ? sign | (format.largest + 1) : format.nan;
  return magnitude === 0 && sign === format.nan ? 0 : sign | magnitude;
}
