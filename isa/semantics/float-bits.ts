// What a GPU gives for an invalid operation. Hosts differ, so every NaN that a host computes is replaced by these.
export const HALF_NAN = 0xfe00;
export const FLOAT_NAN = 0xffc00000 | 0;
export const DOUBLE_NAN_HIGH_WORD = 0xfff80000 | 0;

const scratch = new ArrayBuffer(8);
const words = new Int32Array(scratch);
const floats = new Float32Array(scratch);
const doubles = new Float64Array(scratch);

export function floatOf(bits: number): number {
  words[0] = bits;
  return floats[0];
}

/** Rounds to f32. */
export function bitsOfFloat(value: number): number {
  floats[0] = value;
  return Number.isNaN(value) ? FLOAT_NAN : words[0];
}

export function doubleOf(low: number, high: number): number {
  words[0] = low;
  words[1] = high;
  return doubles[0];
}

export function lowWordOf(value: number): number {
  doubles[0] = value;
  return Number.isNaN(value) ? 0 : words[0];
}

export function highWordOf(value: number): number {
  doubles[0] = value;
  return Number.isNaN(value) ? DOUBLE_NAN_HIGH_WORD : words[1];
}

/** What `sum`, the rounded a + b, lost (Knuth's two-sum). */
function errorOfSum(a: number, b: number, sum: number): number {
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

/** a + b with an odd last bit if it is inexact, so that rounding it again to fewer bits is as good as rounding once. */
function addRoundingToOdd(a: number, b: number): number {
  const sum = a + b;
  const error = errorOfSum(a, b, sum);
  if (error === 0 || !Number.isFinite(sum)) return sum;
  doubles[0] = sum;
  if (words[0] & 1) return sum;
  const awayFromZero = error > 0 === sum > 0;
  if (!awayFromZero && words[0] === 0) words[1]--;
  words[0] += awayFromZero ? 1 : -1;
  return doubles[0];
}

/** A double with one of these bits is neither an f32 nor midway between two, so rounding it again does no harm. */
const BELOW_A_TIE = 0x0fffffff;

/** A double that rounds to the fused result. The product of two f32 values is exact in a double. */
export function fmaFloat(a: number, b: number, c: number): number {
  const sum = a * b + c;
  doubles[0] = sum;
  return (words[0] & BELOW_A_TIE) !== 0 ? sum : addRoundingToOdd(a * b, c);
}

const SPLITTER = 2 ** 27 + 1;
const isModerate = (x: number): boolean => Math.abs(x) > 2 ** -400 && Math.abs(x) < 2 ** 400;

/** What `product`, the rounded a × b, lost (Dekker). */
function errorOfProduct(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

export function fmaDouble(a: number, b: number, c: number): number {
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  if (c === 0) return a * b;
  if (!isModerate(a) || !isModerate(b) || !isModerate(c)) return fmaScaled(a, b, c, 0);
  const product = a * b;
  const sum = product + c;
  return sum + addRoundingToOdd(errorOfSum(product, c, sum), errorOfProduct(a, b, product));
}

function decompose(value: number): { mantissa: bigint; exponent: number } {
  doubles[0] = value;
  const biased = (words[1] >>> 20) & 0x7ff;
  const fraction = (BigInt(words[1] & 0xfffff) << 32n) | BigInt(words[0] >>> 0);
  const magnitude = biased === 0 ? fraction : fraction | (1n << 52n);
  return { mantissa: value < 0 ? -magnitude : magnitude, exponent: Math.max(biased, 1) - 1075 };
}

/** (a × b + c) × 2^scale for finite arguments, in exact integers and rounded once. */
function fmaScaled(a: number, b: number, c: number, scale: number): number {
  const [x, y, z] = [a, b, c].map(decompose);
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const product = (x.mantissa * y.mantissa) << BigInt(x.exponent + y.exponent - exponent);
  const sum = product + (z.mantissa << BigInt(z.exponent - exponent));
  if (sum === 0n) return product === 0n ? a * b + c : 0;
  const magnitude = roundToDouble(sum < 0n ? -sum : sum, exponent + scale);
  return sum < 0n ? -magnitude : magnitude;
}

function roundToDouble(mantissa: bigint, exponent: number): number {
  const dropped = Math.max(mantissa.toString(2).length - 53, -1074 - exponent, 0);
  let kept = mantissa >> BigInt(dropped);
  const twiceRest = (mantissa - (kept << BigInt(dropped))) << 1n;
  const unit = 1n << BigInt(dropped);
  if (twiceRest > unit || (twiceRest === unit && kept & 1n)) kept++;
  return Number(kept) * powerOfTwo(exponent + dropped);
}

/** Exact, which the `**` operator need not be. */
function powerOfTwo(exponent: number): number {
  if (exponent > 1023) return Number.POSITIVE_INFINITY;
  if (exponent < -1022) return powerOfTwo(exponent + 1022) * powerOfTwo(-1022);
  return doubleOf(0, (exponent + 1023) << 20);
}
