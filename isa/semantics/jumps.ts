import type { Instruction } from "../instruction.js";
import { signedConstant } from "./sources.js";
import { traitsOf } from "./traits/index.js";

/** Whether the instruction itself holds the distance to other code. */
export function isRelativeJump(instruction: Instruction): boolean {
  const { jumpsByOffset, jumpsBySource } = traitsOf(instruction);
  return jumpsByOffset || (jumpsBySource && signedConstant(instruction.operands.src0) !== undefined);
}

/** That distance, in bytes from the start of the instruction. */
export function jumpDistance({ format, operands, modifiers, size }: Instruction): number {
  if (format === "sop1") return size + (signedConstant(operands.src0) ?? 0);
  return size + 4 * (((modifiers.simm16 ?? 0) << 16) >> 16);
}

/** Where a branch leads, if the instruction is one and says so itself. */
export function branchTarget(instruction: Instruction, address: number): number | undefined {
  return traitsOf(instruction).branches && isRelativeJump(instruction)
    ? address + jumpDistance(instruction)
    : undefined;
}
