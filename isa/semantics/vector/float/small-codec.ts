import { constant, type Expr, OPS, opaque, type Value } from "../../expr.js";
import { bitsOfFloat, floatOf } from "../../float-bits.js";
import { constantValue, fieldU, funnelRight, signFlag } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import { PRIMITIVES } from "../../primitives.js";
import { SINGLE } from "./format.js";
import { saturatesOverflow } from "./mode.js";
import { type SmallFloat, smallFloatBits, smallFloatValue } from "./small.js";
import { decodeNumber, encodeNumber } from "./small-numbers.js";

// Packed floats of 8 bits or fewer, to and from f32, as expressions.

const { and, or, shl, shrU, xor } = OPS;

const PRNG_FEEDBACK = 197;

/** One step of a linear-feedback shift register. */
export const nextRandom = (state: Value): Expr => xor(shl(state, 1), and(signFlag(state), PRNG_FEEDBACK));

export const UNSCALED = constant(bitsOfFloat(1));

function scaleFactor(scale: number): number {
  const exponent = (scale >>> 23) & 0xff;
  return exponent === 0xff ? Number.NaN : 2 ** (exponent - SINGLE.bias);
}

interface Codec {
  decode(code: Value, scale: Value): Expr;
  encode(float: Value, scale: Value, saturates: Value): Expr;
  encodeAtRandom(float: Value, scale: Value, saturates: Value, random: Value): Expr;
}

function makeCodec(format: SmallFloat): Codec {
  const droppedBits = SINGLE.topFractionBits - format.fractionBits;
  const scaled = (float: number, scale: number) => floatOf(float) / scaleFactor(scale);
  return {
    decode: opaque(
      `${format.name}Decode`,
      (code, scale) => bitsOfFloat(smallFloatValue(format, code) * scaleFactor(scale)),
      ([code, scale]) => decodeNumber(format, code, scale),
    ),
    encode: opaque(
      `${format.name}Encode`,
      (float, scale, saturates) =>
        smallFloatBits(format, scaled(float, scale), PRIMITIVES.nearestD.lane, saturates !== 0),
      ([float, scale, saturates]) => encodeNumber(format, float, scale, constantValue(saturates) !== 0),
    ),
    // The top bits of the random word are added to the bits that are dropped.
    encodeAtRandom: opaque(`${format.name}EncodeAtRandom`, (float, scale, saturates, random) => {
      const chance = (random >>> (32 - droppedBits)) / 2 ** droppedBits;
      return smallFloatBits(format, scaled(float, scale), (units) => Math.floor(units + chance), saturates !== 0);
    }),
  };
}

const codecs = new Map<SmallFloat, Codec>();

function codecOf(format: SmallFloat): Codec {
  const codec = codecs.get(format) ?? makeCodec(format);
  codecs.set(format, codec);
  return codec;
}

/** Element `index` of a run of dwords, with anything above it. Elements may straddle dwords. */
export function elementOf(words: readonly Expr[], bits: number, index: number): Expr {
  const [word, offset] = [(bits * index) >> 5, (bits * index) & 31];
  return offset + bits > 32 ? funnelRight(words[word + 1], words[word], offset) : shrU(words[word], offset);
}

/** The elements must have zeros above them. */
export function packElements(elements: readonly Expr[], bits: number): Expr[] {
  const words = Array.from({ length: Math.ceil((elements.length * bits) / 32) }, () => constant(0));
  elements.forEach((element, index) => {
    const [word, offset] = [(bits * index) >> 5, (bits * index) & 31];
    words[word] = or(words[word], shl(element, offset));
    if (offset + bits > 32) words[word + 1] = shrU(element, 32 - offset);
  });
  return words;
}

/** The first `count` elements of some dwords, as f32. */
export function decodeSmallFloats(format: SmallFloat, words: readonly Expr[], count: number, scale = UNSCALED): Expr[] {
  const code = (index: number) => fieldU(elementOf(words, format.bits, index), 0, format.bits);
  return Array.from({ length: count }, (_, index) => codecOf(format).decode(code(index), and(scale, SINGLE.infinity)));
}

/** Each element after the first takes the next value of the random sequence. */
export function encodeSmallFloats(
  format: SmallFloat,
  floats: readonly Expr[],
  scale: Expr,
  context: LoweringContext,
  seed?: Expr,
): Expr[] {
  const { encode, encodeAtRandom } = codecOf(format);
  const saturates = Number(saturatesOverflow(context));
  const exponent = and(scale, SINGLE.infinity);
  const codes: Expr[] = [];
  let random = seed;
  for (const float of floats) {
    codes.push(random ? encodeAtRandom(float, exponent, saturates, random) : encode(float, exponent, saturates));
    random &&= nextRandom(random);
  }
  return packElements(codes, format.bits);
}
