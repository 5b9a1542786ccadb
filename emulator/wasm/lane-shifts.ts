import { bitsOfFloat } from "../../isa/semantics/float-bits.js";
import { SINGLE } from "../../isa/semantics/vector/float/format.js";
import type { Code } from "./code.js";
import { I32x4, I64x2, Type, V128 } from "./opcodes.js";
import type { Arguments, Forms } from "./primitive-code.js";

// SIMD has no shift with an amount for each lane. So these multiply by a power of two, which they make as a float.

/** Turns the amounts on the stack into 2 to their low five bits. Only the negative of 2^31 is in a conversion's range. */
function toPowersOfTwo(code: Code): Code {
  code.i32(31).op(I32x4.splat).op(V128.and).i32(SINGLE.topFractionBits).op(I32x4.shl);
  return code.i32(bitsOfFloat(-1)).op(I32x4.splat).op(I32x4.add).op(I32x4.relaxedFromF32x4S).op(I32x4.neg);
}

/** Shifts the words on the stack: times 2^(31 - amount), in 64 bits, they are 31 bits too high. */
function shiftRight(code: Code, args: Arguments): void {
  const words = code.keep(Type.v128);
  args.push(1);
  const factors = toPowersOfTwo(code.op(V128.not)).keep(Type.v128);
  for (const half of [I64x2.mulLowU, I64x2.mulHighU]) code.get(words).get(factors).op(half).i32(31).op(I64x2.shrU);
  code.shuffle(0, 2, 4, 6);
  for (const local of [words, factors]) code.release(local);
}

export const LANE_SHIFTS: Forms = {
  shl: (code, args) => {
    args.push(0);
    args.push(1);
    toPowersOfTwo(code).op(I32x4.mul);
  },
  shrU: (code, args) => {
    args.push(0);
    shiftRight(code, args);
  },
  shrS: (code, args) => {
    const flipIfNegative = (): void => {
      args.push(0);
      code.i32(31).op(I32x4.shrS).op(V128.xor);
    };
    args.push(0);
    flipIfNegative();
    shiftRight(code, args);
    flipIfNegative();
  },
};
