import { AGPR0, SGPR_COUNT, STACK_POINTER } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";

// LLVM's calling convention for C. `amdgpu_gfx` functions save other SGPRs, and nothing says which kind a function is.

const inSecondBlockOfEight = (register: number): boolean => (register & 8) !== 0;
/** s32 has a rule of its own, and s[30:31] is spent on the return address. */
export const isSavedSgpr = (register: number): boolean =>
  register >= 96 ? register < SGPR_COUNT : register > STACK_POINTER && !inSecondBlockOfEight(register);
const isSavedVgpr = (register: number): boolean => register >= 40 && inSecondBlockOfEight(register);
const FIRST_SAVED_AGPR = AGPR0 + 32;
/** Both conventions save these, so changing one is a fault whichever applies. */
export const isSavedByBoth = (register: number): boolean => register <= 34 || register >= 64;

export function isSavedVector(register: number, { accumulators }: Target): boolean {
  if (register < AGPR0) return isSavedVgpr(register);
  return register >= FIRST_SAVED_AGPR && accumulators === "unified";
}
