// Rewrites a 64-bit shift so that its amount does not come from the last VGPR that the wave has.

import type { Instruction } from "../isa/instruction.js";
import { overlaps } from "../isa/register-use.js";
import { registerName } from "../isa/registers.js";
import type { Facts } from "./dataflow/facts.js";

const vgpr = (register: number) => ({ file: "vector", register, count: 1 }) as const;

/** The lines that replace the shift, or undefined if its amount is half of the value that it shifts in place. */
export function withAmountMoved(shift: Facts, print: (instruction: Instruction) => string): string[] | undefined {
  const { instruction, reads, writes } = shift;
  const { dst, src0 } = instruction.operands;
  if (dst?.kind !== "vector" || src0?.kind !== "vector") return undefined;
  const amount = registerName("vector", src0.register);
  const shiftBy = (register: number): string =>
    print({ ...instruction, operands: { ...instruction.operands, src0: { ...src0, register } } });

  if (!reads.some((range) => overlaps(range, vgpr(dst.register)))) {
    return [`v_mov_b32_e32 ${registerName("vector", dst.register)}, ${amount}`, shiftBy(dst.register)];
  }
  if (writes.some((range) => overlaps(range, vgpr(src0.register)))) return undefined;
  // Another register lends its place, once no load can be on its way there.
  const spare = dst.register === 0 ? 2 : 0;
  const swap = `v_swap_b32 ${registerName("vector", spare)}, ${amount}`;
  return ["s_waitcnt 0", swap, shiftBy(spare), swap];
}
