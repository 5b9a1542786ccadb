import type { Modifiers } from "../../../instruction.js";
import { constant, type Expr, OPS, type Pair, type Value } from "../../expr.js";
import { addWithCarry, fieldU, funnelRight, ne, packHalves } from "../../logic.js";
import { B32, dwords, U64 } from "../data-types.js";
import { valu } from "../definition.js";
import { saturateU } from "../saturate.js";

// Sums of absolute differences and averages of packed pixels, for video.

const { add, and, maxU, minU, or, shl, shrU, sub } = OPS;

const BYTES = [0, 1, 2, 3];

/** If it is `masked`, elements where the reference is zero do not count. */
function sumOfDifferences(pixels: Expr, reference: Expr, bits: number, masked = false): Expr {
  let sum = constant(0);
  for (let offset = 0; offset < 32; offset += bits) {
    const [a, b] = [fieldU(pixels, offset, bits), fieldU(reference, offset, bits)];
    sum = add(sum, and(sub(maxU(a, b), minU(a, b)), masked ? ne(b, 0) : -1));
  }
  return sum;
}

function accumulate(sum: Expr, addend: Value, { clamp }: Modifiers): Expr {
  const { value, carry } = addWithCarry(sum, addend);
  return clamp ? or(value, carry) : value;
}

/** The sums for a window of four bytes, at each of its first four places in `pixels`. */
const slidingSums = (pixels: Pair, reference: Expr, masked: boolean): Expr[] =>
  BYTES.map((byte) => sumOfDifferences(funnelRight(pixels.high, pixels.low, 8 * byte), reference, 8, masked));

const packedSlidingSums = (name: string, masked: boolean) =>
  valu(name, dwords(2), [U64, B32, dwords(2)], (pixels, reference, addends, _, { clamp }) => {
    const sums = slidingSums(pixels, reference, masked)
      .map((sum, index) => add(sum, fieldU(addends[index >> 1], 16 * (index & 1), 16)))
      .map((sum) => (clamp ? saturateU(sum, 16) : sum));
    return [packHalves(sums[0], sums[1]), packHalves(sums[2], sums[3])];
  });

export const PIXELS = [
  ...[8, 16, 32].map((bits) =>
    valu(`v_sad_u${bits}`, B32, [B32, B32, B32], (a, b, addend, _, modifiers) =>
      accumulate(sumOfDifferences(a, b, bits), addend, modifiers),
    ),
  ),
  valu("v_sad_hi_u8", B32, [B32, B32, B32], (a, b, addend, _, modifiers) =>
    accumulate(shl(sumOfDifferences(a, b, 8), 16), addend, modifiers),
  ),
  valu("v_msad_u8", B32, [B32, B32, B32], (a, b, addend, _, modifiers) =>
    accumulate(sumOfDifferences(a, b, 8, true), addend, modifiers),
  ),
  packedSlidingSums("v_qsad_pk_u16_u8", false),
  packedSlidingSums("v_mqsad_pk_u16_u8", true),
  valu("v_mqsad_u32_u8", dwords(4), [U64, B32, dwords(4)], (pixels, reference, addends, _, modifiers) =>
    slidingSums(pixels, reference, true).map((sum, index) => accumulate(sum, addends[index], modifiers)),
  ),
  valu("v_lerp_u8", B32, [B32, B32, B32], (a, b, roundsUp) =>
    BYTES.reduce((word, byte) => {
      const offset = 8 * byte;
      const sum = add(add(fieldU(a, offset, 8), fieldU(b, offset, 8)), fieldU(roundsUp, offset, 1));
      return or(word, shl(shrU(sum, 1), offset));
    }, constant(0)),
  ),
];
