import type { Modifiers } from "../../../instruction.js";
import { type Expr, OPS } from "../../expr.js";
import { add64, signExtend64, zeroExtend64 } from "../../int64.js";
import { fieldS, fieldU } from "../../logic.js";
import { B16, B32, BF16_AS_F32, F16, F16_AS_F32, F32, I16, packed, U16 } from "../data-types.js";
import { type Names, valu } from "../definition.js";
import { HALF } from "../float/format.js";
import { BF8, FP8 } from "../float/small.js";
import { decodeSmallFloats } from "../float/small-codec.js";
import { bfloatFromFloat } from "../half.js";
import { hasBit } from "../read.js";
import { saturateS64, saturateU64 } from "../saturate.js";

// Dot products that add to a third source. Float sums are taken in f32, in the order of the manuals' pseudocode.

const { add, addF, mul, mulF } = OPS;

type Elements = readonly Expr[];

const floatDot = (a: Elements, b: Elements, addend: Expr): Expr =>
  a.reduce((sum, element, index) => addF(sum, mulF(element, b[index])), addend);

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

const HALVES = Object.entries({ f16: packed(F16_AS_F32), bf16: packed(BF16_AS_F32) }).map(([name, type]) =>
  valu(
    ["dot2", "dot2c", "dot2acc"].map((stem) => `v_${stem}_f32_${name}`),
    F32,
    [type, type, F32],
    floatDot,
  ),
);

const BYTE_FLOATS = [FP8, BF8].flatMap((left) =>
  [FP8, BF8].map((right) =>
    valu(`v_dot4_f32_${left.name}_${right.name}`, F32, [B32, B32, F32], (a, b, addend) =>
      floatDot(decodeSmallFloats(left, [a], 4), decodeSmallFloats(right, [b], 4), addend),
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
  valu("v_dot2_f16_f16", F16, [packed(F16_AS_F32), packed(F16_AS_F32), F16_AS_F32], (a, b, addend, context) =>
    HALF.narrow(floatDot(a, b, addend), context),
  ),
  valu("v_dot2_bf16_bf16", B16, [packed(BF16_AS_F32), packed(BF16_AS_F32), BF16_AS_F32], (a, b, addend) =>
    bfloatFromFloat(floatDot(a, b, addend)),
  ),
  ...BYTE_FLOATS,
];
