import { permuteBytes } from "./byte-picks.js";
import type { Expr } from "./expr.js";
import { bitsOfFloat, doubleOf, floatOf, fmaDouble, fmaFloat, highWordOf, lowWordOf } from "./float-bits.js";
import { passFloatNan, passHalfNan, wordOfDoubleNan } from "./nan-bits.js";

// The few operations that engines know. Every instruction's meaning is built from them.
//
// A word is 32 untyped bits, held as a signed integer; an f32 is a word. A flag is a word that is 0 or -1.
// Arithmetic rounds to nearest even, keeps denormals, and gives the one NaN that `float-bits.ts` names. A meaning
// puts the right one in its place with `passNan`.

export type ValueType = "word" | "double";

/**
 * How never-written bits pass through a primitive.
 * - `any`: one unset bit in an argument leaves the whole result unset.
 * - `monotone`: the same, unless the least and the greatest arguments that those bits allow give one result.
 * - `carry`: it spoils its own bit and all above. `product` is the same, but a defined zero factor hides it.
 * - The rest follow the bits of the operation of that name.
 */
export type UnsetRule =
  | "any"
  | "monotone"
  | "signedMonotone"
  | "carry"
  | "product"
  | "and"
  | "or"
  | "xor"
  | "shift"
  | "permute"
  | "equal"
  | "less"
  | "select";

export interface Primitive {
  readonly name: string;
  readonly result: ValueType;
  readonly unset: UnsetRule;
  /** The meaning for one lane. */
  readonly lane: (...args: number[]) => number;
  /** For one that is opaque: its value in other primitives, and a flag for where that is right. It mostly is. */
  readonly usual?: (args: readonly Expr[]) => readonly [value: Expr, isRight: Expr];
}

type Definition = Omit<Primitive, "name">;
const word = (unset: UnsetRule, lane: Primitive["lane"]): Definition => ({ result: "word", unset, lane });
const double = (lane: Primitive["lane"]): Definition => ({ result: "double", unset: "any", lane });

function multiplyHighUnsigned(a: number, b: number): number {
  const middle = (a >>> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >>> 16);
  const otherMiddle = (a & 0xffff) * (b >>> 16) + (middle & 0xffff);
  return ((a >>> 16) * (b >>> 16) + (middle >>> 16) + (otherMiddle >>> 16)) | 0;
}

export function countOnes(a: number): number {
  const pairs = a - ((a >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function roundToEven(x: number): number {
  const rounded = Math.round(x);
  if (rounded - x !== 0.5 || rounded % 2 === 0) return rounded;
  return rounded - 1;
}

const saturateSigned = (x: number): number => Math.min(Math.max(x, -0x80000000), 0x7fffffff) | 0;
const saturateUnsigned = (x: number): number => Math.min(Math.max(x, 0), 0xffffffff) | 0;

const DEFINITIONS = {
  add: word("carry", (a, b) => (a + b) | 0),
  sub: word("carry", (a, b) => (a - b) | 0),
  mul: word("product", (a, b) => Math.imul(a, b)),
  mulHighU: word("any", multiplyHighUnsigned),
  mulHighS: word("any", (a, b) => (multiplyHighUnsigned(a, b) - ((a >> 31) & b) - ((b >> 31) & a)) | 0),
  and: word("and", (a, b) => a & b),
  or: word("or", (a, b) => a | b),
  xor: word("xor", (a, b) => a ^ b),
  // Shifts use the low five bits of the amount.
  shl: word("shift", (a, b) => a << b),
  shrU: word("shift", (a, b) => (a >>> b) | 0),
  shrS: word("shift", (a, b) => a >> b),
  minS: word("signedMonotone", (a, b) => Math.min(a, b)),
  maxS: word("signedMonotone", (a, b) => Math.max(a, b)),
  minU: word("monotone", (a, b) => (a >>> 0 < b >>> 0 ? a : b)),
  maxU: word("monotone", (a, b) => (a >>> 0 > b >>> 0 ? a : b)),
  eq: word("equal", (a, b) => (a === b ? -1 : 0)),
  ltS: word("less", (a, b) => (a < b ? -1 : 0)),
  ltU: word("less", (a, b) => (a >>> 0 < b >>> 0 ? -1 : 0)),
  /** Takes each bit from `a` where the mask has a one, and from `b` elsewhere. With a flag, it chooses a word. */
  select: word("select", (mask, a, b) => (mask & a) | (~mask & b)),
  /** `select` with a flag that is seldom set. */
  rarely: word("select", (flag, rare, usual) => (flag === 0 ? usual : rare)),
  /** See `byte-picks.ts`. */
  permuteBytes: word("permute", permuteBytes),
  // Both give 32 for zero.
  leadingZeros: word("monotone", (a) => Math.clz32(a)),
  trailingZeros: word("monotone", (a) => 32 - Math.clz32(~a & (a - 1))),
  countOnes: word("any", countOnes),

  addF: word("any", (a, b) => bitsOfFloat(floatOf(a) + floatOf(b))),
  subF: word("any", (a, b) => bitsOfFloat(floatOf(a) - floatOf(b))),
  mulF: word("any", (a, b) => bitsOfFloat(floatOf(a) * floatOf(b))),
  divF: word("any", (a, b) => bitsOfFloat(floatOf(a) / floatOf(b))),
  fmaF: word("any", (a, b, c) => bitsOfFloat(fmaFloat(floatOf(a), floatOf(b), floatOf(c)))),
  sqrtF: word("any", (a) => bitsOfFloat(Math.sqrt(floatOf(a)))),
  floorF: word("any", (a) => bitsOfFloat(Math.floor(floatOf(a)))),
  ceilF: word("any", (a) => bitsOfFloat(Math.ceil(floatOf(a)))),
  truncF: word("any", (a) => bitsOfFloat(Math.trunc(floatOf(a)))),
  nearestF: word("any", (a) => bitsOfFloat(roundToEven(floatOf(a)))),
  /** Turns a denormal into a zero of its sign, and changes nothing else. */
  flushF: word("any", (a) => ((a & 0x7f800000) === 0 ? a & 0x80000000 : a)),
  eqF: word("any", (a, b) => (floatOf(a) === floatOf(b) ? -1 : 0)),
  ltF: word("any", (a, b) => (floatOf(a) < floatOf(b) ? -1 : 0)),
  leF: word("any", (a, b) => (floatOf(a) <= floatOf(b) ? -1 : 0)),
  floatFromS: word("any", (a) => bitsOfFloat(a)),
  floatFromU: word("any", (a) => bitsOfFloat(a >>> 0)),
  // Conversions to integers truncate and saturate, and turn a NaN into 0.
  floatToS: word("any", (a) => saturateSigned(floatOf(a))),
  floatToU: word("any", (a) => saturateUnsigned(floatOf(a))),

  makeDouble: double(doubleOf),
  lowWord: word("any", lowWordOf),
  highWord: word("any", highWordOf),
  addD: double((a, b) => a + b),
  subD: double((a, b) => a - b),
  mulD: double((a, b) => a * b),
  divD: double((a, b) => a / b),
  fmaD: double(fmaDouble),
  sqrtD: double((a) => Math.sqrt(a)),
  floorD: double((a) => Math.floor(a)),
  ceilD: double((a) => Math.ceil(a)),
  truncD: double((a) => Math.trunc(a)),
  nearestD: double(roundToEven),
  eqD: word("any", (a, b) => (a === b ? -1 : 0)),
  ltD: word("any", (a, b) => (a < b ? -1 : 0)),
  leD: word("any", (a, b) => (a <= b ? -1 : 0)),
  doubleFromFloat: double(floatOf),
  doubleFromS: double((a) => a),
  doubleFromU: double((a) => a >>> 0),
  doubleToFloat: word("any", bitsOfFloat),
  doubleToS: word("any", saturateSigned),
  doubleToU: word("any", saturateUnsigned),

  // A result, unless it is a NaN: then the one that its three sources give. The last argument is the quiet bit, or 0.
  passNanH: word("any", passHalfNan),
  passNanF: word("any", passFloatNan),
  // Here the result is a double, and each source is two words.
  passNanLow: word("any", (result, a0, a1, b0, b1, c0, c1, quietBit) =>
    Number.isNaN(result) ? wordOfDoubleNan(0, [a0, a1, b0, b1, c0, c1], quietBit) : lowWordOf(result),
  ),
  passNanHigh: word("any", (result, a0, a1, b0, b1, c0, c1, quietBit) =>
    Number.isNaN(result) ? wordOfDoubleNan(1, [a0, a1, b0, b1, c0, c1], quietBit) : highWordOf(result),
  ),
};

export type PrimitiveName = keyof typeof DEFINITIONS;

export const PRIMITIVES = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([name, definition]) => [name, { name, ...definition }]),
) as Readonly<Record<PrimitiveName, Primitive>>;
