// The three rules about MSG_DEALLOC_VGPRS, which frees a wave's VGPRs and its scratch with them.

import { STORE_COUNTER, type Wait, waitFix, waitFor } from "../counters/index.js";
import type { Instruction } from "../instruction.js";
import type { RegisterUse } from "../register-use.js";
import { registerName } from "../registers.js";
import { traitsOf } from "../semantics/traits/index.js";
import type { Target } from "../targets.js";
import { type Verdict, verdict } from "./kinds.js";

/** Every VGPR that an instruction names counts, even one that cannot affect the result. */
export function useAfterRelease({ reads, writes }: RegisterUse): Verdict | undefined {
  const used = writes.concat(reads).find(({ file }) => file === "vector");
  if (!used) return undefined;
  const message = `${registerName("vector", used.register, used.count)} is used after the wave has released its VGPRs`;
  return verdict("released-vgpr-used", message, "send the message directly before s_endpgm");
}

/** `younger` is the number of stores since the last one to scratch. */
export function scratchStoreAtRelease(younger: number, target: Target): Verdict {
  const message = "the wave releases its VGPRs and its scratch while a scratch store may be pending";
  return verdict("scratch-store-pending", message, waitFix(waitFor(STORE_COUNTER, younger), target));
}

export const drainsStores = (wait: Wait | undefined): boolean => wait?.[STORE_COUNTER] === 0;

/** Whether the instructions after the message, in the order of the code, do nothing but end the wave. */
export function endsWaveNext(following: Iterable<Instruction>): boolean {
  for (const instruction of following) if (!traitsOf(instruction).isScalarNop) return traitsOf(instruction).endsWave;
  return false;
}

/**
 * A callable function cannot know what stores its callers left pending, or the functions that it called. So it may send
 * the message only if it has drained the stores since its entry and its last call, and then ends the wave.
 */
export function releaseInCallee(endsWave: boolean, hasDrainedStores: boolean): Verdict | undefined {
  const [start, fix] = ["a callable function releases the VGPRs", "remove the message"];
  if (!endsWave) return verdict("release-without-end", `${start}, and does not then end the wave`, fix);
  if (hasDrainedStores) return undefined;
  return verdict("release-without-wait", `${start}, though other functions may have left scratch stores pending`, fix);
}
