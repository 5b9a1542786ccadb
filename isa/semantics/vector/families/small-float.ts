import { type Expr, OPS } from "../../expr.js";
import { bitsOfFloat } from "../../float-bits.js";
import type { LoweringContext } from "../../operation.js";
import {
  B8,
  B16,
  B32,
  BF16_AS_F32,
  dwords,
  F16_AS_F32,
  F32,
  packed,
  type ResultType,
  type SourceType,
} from "../data-types.js";
import { type Definition, valu } from "../definition.js";
import { HALF, SINGLE } from "../float/format.js";
import { BF6, BF8, type ByteFloatName, byteFloat, FP4, FP6, FP8, type SmallFloat } from "../float/small.js";
import { decodeSmallFloats, elementOf, encodeSmallFloats, packElements, UNSCALED } from "../float/small-codec.js";
import { bfloatFromFloat, floatFromBfloat, floatFromHalf, halfFromFloatTowardZero } from "../half.js";

// Conversions to and from floats of 8, 6 and 4 bits. Those with `scalef32` divide on the way in, and multiply on the
// way out, by the power of two in the exponent of an f32. Those with `sr` round up at random, more often when nearer.

const { add, ltS, select, shrU } = OPS;

/** An operand of that many bits, as its dwords. op_sel chooses the byte or half that a short one is. */
const run = (bits: number) => ({ ...dwords(1), bits, constants: bits > 32 ? "u64" : "b32" }) as const;

/** A type that small floats are converted from and to. */
interface WideType {
  readonly name: string;
  readonly bits: number;
  readonly single: SourceType<Expr>;
  toFloat(element: Expr): Expr;
  fromFloat(float: Expr, context: LoweringContext): Expr;
}

const WIDE_F32: WideType = { name: "f32", bits: 32, single: F32, toFloat: (a) => a, fromFloat: (a) => a };
const WIDE_TYPES: readonly WideType[] = [
  WIDE_F32,
  {
    name: "f16",
    bits: 16,
    single: F16_AS_F32,
    toFloat: floatFromHalf,
    fromFloat: (a, context) => HALF.narrow(a, context),
  },
  { name: "bf16", bits: 16, single: BF16_AS_F32, toFloat: floatFromBfloat, fromFloat: bfloatFromFloat },
];

/** `count` elements, which a meaning takes as f32. */
function wideSource(wide: WideType, count: number): SourceType<readonly Expr[]> {
  const { single } = wide;
  if (count === 1) return { ...single, decode: (words, context) => [single.decode(words, context)] };
  if (count * wide.bits === 32) return packed(single);
  return {
    ...run(count * wide.bits),
    decode: (words) => Array.from({ length: count }, (_, index) => wide.toFloat(elementOf(words, wide.bits, index))),
  };
}

function wideResult(wide: WideType, count: number): ResultType<readonly Expr[]> {
  return {
    bits: count * wide.bits,
    encode: (floats, context) =>
      packElements(
        floats.map((float) => wide.fromFloat(float, context)),
        wide.bits,
      ),
  };
}

/** How a mnemonic says how many elements it converts. */
const COUNT_PREFIXES: Readonly<Record<number, string>> = { 1: "", 2: "pk_", 32: "pk32_" };

function scaledConversions(small: SmallFloat, counts: readonly number[]): Definition[] {
  return WIDE_TYPES.flatMap((wide) =>
    counts.flatMap((count) => {
      const prefix = COUNT_PREFIXES[count];
      const codes = run(count * small.bits);
      const narrowing = `${prefix}${small.name}_${wide.name}`;
      const source = wideSource(wide, count);
      return [
        valu(
          `v_cvt_scalef32_${prefix}${wide.name}_${small.name}`,
          wideResult(wide, count),
          [codes, B32],
          (words, scale) => decodeSmallFloats(small, words, count, scale),
        ),
        valu(`v_cvt_scalef32_sr_${narrowing}`, codes, [source, B32, B32], (floats, random, scale, context) =>
          encodeSmallFloats(small, floats, scale, context, random),
        ),
        wide === WIDE_F32 && count > 1
          ? fromTwoSources(small, count)
          : valu(`v_cvt_scalef32_${narrowing}`, codes, [source, B32], (floats, scale, context) =>
              encodeSmallFloats(small, floats, scale, context),
            ),
      ];
    }),
  );
}

/** f32 elements come from two sources in turn. */
function fromTwoSources(small: SmallFloat, count: number): Definition {
  const source = wideSource(WIDE_F32, count / 2);
  const name = `v_cvt_scalef32_${count === 2 ? "pk" : `2xpk${count / 2}`}_${small.name}_f32`;
  return valu(name, run(count * small.bits), [source, source, B32], (evens, odds, scale, context) =>
    encodeSmallFloats(
      small,
      evens.flatMap((even, index) => [even, odds[index]]),
      scale,
      context,
    ),
  );
}

function unscaledConversions(name: ByteFloatName): Definition[] {
  const format = ({ target }: LoweringContext) => byteFloat(name, target);
  return [
    valu(`v_cvt_f32_${name}`, F32, [B8], (code, context) => decodeSmallFloats(format(context), [code], 1)[0]),
    valu(`v_cvt_pk_f32_${name}`, dwords(2), [B16], (codes, context) => decodeSmallFloats(format(context), [codes], 2)),
    valu(`v_cvt_pk_${name}_f32`, run(16), [F32, F32], (a, b, context) =>
      encodeSmallFloats(format(context), [a, b], UNSCALED, context),
    ),
    valu(`v_cvt_sr_${name}_f32`, run(8), [F32, B32], (a, random, context) =>
      encodeSmallFloats(format(context), [a], UNSCALED, context, random),
    ),
  ];
}

/** Adds the top bits of `random` to the bits of a finite f32 that truncation is about to drop. */
const dither = (float: Expr, random: Expr, droppedBits: number): Expr =>
  select(SINGLE.isFinite(float), add(float, shrU(random, 32 - droppedBits)), SINGLE.quietIfNan(float));

function halfAtRandom(float: Expr, random: Expr, context: LoweringContext): Expr {
  const dithered = dither(float, random, SINGLE.topFractionBits - HALF.topFractionBits);
  const fits = ltS(SINGLE.magnitude(dithered), bitsOfFloat(2 ** 16));
  return select(fits, halfFromFloatTowardZero(dithered), HALF.narrow(dithered, context));
}

export const SMALL_FLOAT = [
  ...unscaledConversions("fp8"),
  ...unscaledConversions("bf8"),
  ...[FP8, BF8].flatMap((small) => scaledConversions(small, [1, 2])),
  ...[FP6, BF6].flatMap((small) => scaledConversions(small, [32])),
  ...scaledConversions(FP4, [2]),
  valu("v_cvt_sr_f16_f32", B16, [F32, B32], (a, random, context) => halfAtRandom(a, random, context)),
  valu("v_cvt_sr_bf16_f32", B16, [F32, B32], (a, random) => shrU(dither(a, random, 16), 16)),
];
