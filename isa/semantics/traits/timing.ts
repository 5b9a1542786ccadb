import type { Instruction } from "../../instruction.js";

/** What decides how long an instruction takes. */
export const TIMING = {
  waits: /^s_wait/,
  sleeps: /^s_sleep$/,
  hintsDelay: /^s_delay_alu$/,
  /** The sequencer consumes it without an issue slot. */
  issuesFreely: /^s_(delay_alu|wait_alu|waitcnt_depctr|barrier_wait)$/,
  usesDoubles: /_f64/,
  multipliesWords: /^v_(mul_(lo|hi)_[iu]32$|mad_(co_)?[iu]64_)/,
  shiftsTwoWords: /^v_(lshl|lshr|ashr)(rev)?_[bi]64/,
};

export interface WmmaWork {
  /** The products that are really computed for each element of the result. */
  readonly products: number;
  readonly factorBits: 4 | 8 | 16;
}

export function wmmaWorkOf({ mnemonic }: Instruction): WmmaWork {
  const [, depth, narrow] = /_16x16x(\d+)_(iu4|iu8|fp8|bf8)?/.exec(mnemonic) ?? [];
  const narrowBits = narrow === "iu4" ? 4 : 8;
  return { products: Number(depth) / (mnemonic.startsWith("v_swmma") ? 2 : 1), factorBits: narrow ? narrowBits : 16 };
}
