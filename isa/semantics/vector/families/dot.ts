import type { Modifiers } from "../../../instruction.js";
import { constant, type Expr, OPS } from "../../expr.js";
import { add64, signExtend64, zeroExtend64 } from "../../int64.js";
import { fieldS, fieldU, not } from "../../logic.js";
import type { LoweringContext } from "../../operation.js";
import {
  B16,
  B32,
  BF16_AS_F32,
  F16,
  F16_AS_F32,
  F32,
  I16,
  inMode,
  packed,
  type SourceType,
  U16,
} from "../data-types.js";
import { type Names, valu } from "../definition.js";
import { HALF, SINGLE } from "../float/format.js";
import { flushingDenormals, keepingDenormals } from "../float/mode.js";
import { BF8, FP8 } from "../float/small.js";
import { decodeSmallFloats } from "../float/small-codec.js";
import { bfloatFromFloat } from "../half.js";
import { hasBit } from "../read.js";
import { saturateS64, saturateU64 } from "../saturate.js";

// Dot products that add to a third source. Float sums are taken in f32, in the order of the manuals' pseudocode.

const { add, addF, eqF, mul, mulF, or, rarely, select } = OPS;

type Elements = readonly Expr[];

/** What cards give if a factor is a NaN, whatever its payload. */
const NAN_OF_FACTOR = 0xffc00a3d;

const isNan = (a: Expr): Expr => not(eqF(a, a));
const total = (terms: Elements): Expr => terms.reduce((sum, term) => addF(sum, term));

/** A NaN among the factors goes first, then products that are invalid, and then the addend's NaN. */
function floatDot(a: Elements, b: Elements, addend: Expr, ofInvalidProducts = SINGLE.invalid): Expr {
  const products = a.map((element, index) => mulF(element, b[index]));
  const sum = total([addend, ...products]);
  const hasNanFactor = [...a, ...b].map(isNan).reduce((any, flag) => or(any, flag));
  const ofAddend = select(isNan(addend), SINGLE.quiet(addend), SINGLE.invalid);
  const nan = select(hasNanFactor, NAN_OF_FACTOR, select(isNan(total(products)), ofInvalidProducts, ofAddend));
  return rarely(isNan(sum), nan, sum);
}

/** Where it was recorded, the wave's denormal mode does not matter. */
function dotMode(context: LoweringContext): LoweringContext {
  const { dotDenormals } = context.target;
  if (dotDenormals === "mode") return context;
  const ofSingles = dotDenormals === "keep" ? keepingDenormals : flushingDenormals;
  return ofSingles(SINGLE.group, keepingDenormals(HALF.group, context));
}

const DOT_F32 = inMode(F32, dotMode);

const DOT_BF16: SourceType<Expr> = {
  ...BF16_AS_F32,
  decode(words, context) {
    const value = BF16_AS_F32.decode(words, context);
    return context.target.dotDenormals === "flush" ? SINGLE.flush(value) : value;
  },
};

function integerDot(a: Elements, b: Elements, addend: Expr, isSigned: boolean, { clamp }: Modifiers): Expr {
  const products = a.map((element, index) => mul(element, b[index]));
  if (!clamp) return products.reduce((sum, product) => add(sum, product), addend);
  const exact = [addend, ...products].map(isSigned ? signExtend64 : zeroExtend64).reduce(add64);
  return isSigned ? saturateS64(exact) : saturateU64(exact);
}

function elements(word: Expr, count: number, isSigned: boolean): Expr[] {
  const bits = 32 / count;
  return Array.from({ length: count }, (_, index) => (isSigned ? fieldS : fieldU)(word, index * bits, bits));
}

const SMALL_INTEGERS = [4, 8].flatMap((count) => {
  const bits = 32 / count;
  const dot = (names: Names, isSigned: boolean, sourceIsSigned: (modifiers: Modifiers, index: number) => boolean) =>
    valu(names, B32, [B32, B32, B32], (a, b, addend, _, modifiers) => {
      const [left, right] = [a, b].map((word, index) => elements(word, count, sourceIsSigned(modifiers, index)));
      return integerDot(left, right, addend, isSigned, modifiers);
    });
  return [
    dot(`v_dot${count}_u32_u${bits}`, false, () => false),
    dot([`v_dot${count}_i32_i${bits}`, `v_dot${count}c_i32_i${bits}`], true, () => true),
    dot(`v_dot${count}_i32_iu${bits}`, true, ({ neg_lo }, index) => hasBit(neg_lo, index)),
  ];
});

const HALVES = Object.entries({ f16: packed(F16_AS_F32), bf16: packed(DOT_BF16) }).map(([name, type]) =>
  valu(
    ["dot2", "dot2c", "dot2acc"].map((stem) => `v_${stem}_f32_${name}`),
    DOT_F32,
    [type, type, F32],
    (a, b, addend) => floatDot(a, b, addend),
  ),
);

const BYTE_FLOATS = [FP8, BF8].flatMap((left) =>
  [FP8, BF8].map((right) =>
    valu(`v_dot4_f32_${left.name}_${right.name}`, DOT_F32, [B32, B32, F32], (a, b, addend) =>
      floatDot(decodeSmallFloats(left, [a], 4), decodeSmallFloats(right, [b], 4), addend, constant(NAN_OF_FACTOR)),
    ),
  ),
);

export const DOT = [
  ...SMALL_INTEGERS,
  valu("v_dot2_u32_u16", B32, [packed(U16), packed(U16), B32], (a, b, addend, _, modifiers) =>
    integerDot(a, b, addend, false, modifiers),
  ),
  valu(["v_dot2_i32_i16", "v_dot2c_i32_i16"], B32, [packed(I16), packed(I16), B32], (a, b, addend, _, modifiers) =>
    integerDot(a, b, addend, true, modifiers),
  ),
  ...HALVES,
  valu(
    "v_dot2_f16_f16",
    inMode(F16, dotMode),
    [packed(F16_AS_F32), packed(F16_AS_F32), F16_AS_F32],
    (a, b, addend, context) => HALF.narrow(floatDot(a, b, addend), context),
  ),
  valu(
    "v_dot2_bf16_bf16",
    inMode(B16, dotMode),
    [packed(DOT_BF16), packed(DOT_BF16), DOT_BF16],
    (a, b, addend, context) => bfloatFromFloat(SINGLE.flushOutput(floatDot(a, b, addend), context)),
  ),
  ...BYTE_FLOATS,
];
