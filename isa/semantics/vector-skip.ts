// gfx9's VSKIP mode, in which a wave passes over its vector instructions.
import type { Format, Instruction } from "../instruction.js";
import { MODE } from "../registers.js";
import type { LoweringContext } from "./operation.js";

/** Its place in MODE. */
export const VSKIP_BIT = 28;

const NEVER_SKIPPED: readonly Format[] = ["sop1", "sop2", "sopc", "sopk", "sopp", "smem"];

export const isSkippable = ({ format }: Instruction): boolean => !NEVER_SKIPPED.includes(format);

export function isSkipped(instruction: Instruction, { target, assume }: LoweringContext): boolean {
  return target.hasVectorSkip && isSkippable(instruction) && assume(MODE, 1 << VSKIP_BIT) !== 0;
}

/** What is left of a skipped instruction: a wait state, with no register, access or counter. */
export function skippedForm({ size }: Instruction): Instruction {
  return { mnemonic: "v_nop", format: "vop1", size, operands: {}, modifiers: {} };
}
