import type { Instruction, Operand, Role } from "../../instruction.js";
import { SCC } from "../../registers.js";
import { type Expr, OPS, type Pair, scalar } from "../expr.js";
import { isZero64 } from "../int64.js";
import { flagOfBit, ne, not } from "../logic.js";
import { operandOf } from "../operands.js";
import type { Control, LoweringContext, Write } from "../operation.js";
import { type PairType, sourcePair, sourceWord } from "../sources.js";

/** What a scalar instruction can read. `a` and `b` are its first two sources, as words. */
export class Inputs {
  constructor(
    readonly instruction: Instruction,
    readonly context: LoweringContext,
  ) {}

  operand(role: Role): Operand {
    return operandOf(this.instruction, role);
  }

  word(role: Role): Expr {
    return sourceWord(this.operand(role), this.context);
  }

  pair(role: Role, type?: PairType): Pair {
    return sourcePair(this.operand(role), this.context, type);
  }

  get a(): Expr {
    return this.word("src0");
  }

  get b(): Expr {
    return this.word("src1");
  }

  get a64(): Pair {
    return this.pair("src0");
  }

  get b64(): Pair {
    return this.pair("src1");
  }

  /** As a flag. */
  get scc(): Expr {
    return flagOfBit(scalar(SCC));
  }

  get immediate(): number {
    return this.instruction.modifiers.simm16 ?? 0;
  }

  get signedImmediate(): number {
    return (this.immediate << 16) >> 16;
  }
}

/** What a scalar instruction does. */
export interface Outcome {
  readonly dst?: Expr | Pair;
  /** A flag: `dst` is written only if it holds. */
  readonly when?: Expr;
  /** A flag. */
  readonly scc?: Expr;
  /** Writes to registers that the instruction does not name. */
  readonly writes?: readonly Write[];
  readonly control?: Control;
}

export type Meaning = (inputs: Inputs) => Outcome;

export interface Definition {
  /** A mnemonic, and what other generations call it. */
  readonly names: readonly string[];
  readonly meaning: Meaning;
}

export function salu(names: string | readonly string[], meaning: Meaning): Definition {
  return { names: typeof names === "string" ? [names] : names, meaning };
}

export const isNonZero = (value: Expr | Pair): Expr => ("low" in value ? not(isZero64(value)) : ne(value, 0));

/** A result that sets SCC unless it is zero. */
export const tested = (dst: Expr | Pair): Outcome => ({ dst, scc: isNonZero(dst) });

/** Replaces the bits of `mask` in a register such as MODE. */
export function writeBits(register: number, mask: number, value: Expr): Write {
  return { kind: "scalar", register, value: OPS.select(mask, value, scalar(register)) };
}
