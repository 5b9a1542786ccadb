import type { RegisterRange } from "../../isa/registers.js";

// An instruction as LLVM's MIR has it. Only the passes that work on frames and pseudos need this view.

export interface MirRegister extends RegisterRange {
  readonly kind: "register";
  /** Set for `$vgpr1_lo16` and `$vgpr1_hi16`. */
  readonly half?: "low" | "high";
  readonly isDefinition: boolean;
  readonly isImplicit: boolean;
  /** Such as "killed", "dead", "undef" and "renamable". */
  readonly flags: readonly string[];
  /** What follows the name, such as "(tied-def 0)". */
  readonly suffix?: string;
}

export type MirOperand =
  | MirRegister
  | { readonly kind: "immediate"; readonly value: bigint }
  /** `id` is that of a `FrameObject`. */
  | { readonly kind: "frame"; readonly id: number }
  | { readonly kind: "block"; readonly label: string }
  | { readonly kind: "symbol"; readonly name: string; readonly offset: number; readonly targetFlag?: string }
  /** Carried through as it is: a register mask, a string, metadata, `$noreg`, `$src_shared_base`, a virtual register. */
  | { readonly kind: "text"; readonly text: string; readonly isResult?: boolean };

export interface MirInstruction {
  readonly opcode: string;
  /** Definitions, then the other explicit operands, then the implicit ones. */
  readonly operands: readonly MirOperand[];
  /** Such as "frame-setup" and "nsw". */
  readonly flags: readonly string[];
  /** Such as "debug-location !12". */
  readonly annotations: readonly string[];
  /** It lies between the braces of a `BUNDLE`. */
  readonly isBundled: boolean;
}
