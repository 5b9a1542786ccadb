// A generated program. It has variables that start at zero and may be assigned anywhere, so that every edit leaves it
// well formed. The printer makes SSA of it, and the oracle says whether its behaviour is defined.
import type { Operation } from "../operations/operation.js";
import { FLAT, I32, pointer, type Type, type Value } from "./types.js";

/** The object is its identity. */
export interface Variable {
  readonly kind: "variable";
  readonly type: Type;
  /** For the few that a reader should recognize. */
  readonly name?: string;
}

export interface Constant {
  readonly kind: "constant";
  readonly type: Type;
  readonly value: Value;
}

/** The address of a function, or of the block of LDS. */
export interface Global {
  readonly kind: "global";
  readonly type: Type;
  readonly name: string;
}

export type Operand = Variable | Constant | Global;

export interface Statement {
  readonly operation: Operation;
  readonly operands: readonly Operand[];
  readonly result?: Variable;
  /** Words that can each be left out, such as `nsw` or `volatile`. */
  readonly flags: readonly string[];
}

export interface Case {
  readonly value: bigint;
  readonly target: string;
}

export type Terminator =
  | { readonly kind: "jump"; readonly target: string }
  | { readonly kind: "branch"; readonly operand: Operand; readonly ifTrue: string; readonly ifFalse: string }
  | { readonly kind: "switch"; readonly operand: Operand; readonly cases: readonly Case[]; readonly otherwise: string }
  | { readonly kind: "return"; readonly operand?: Operand }
  | { readonly kind: "unreachable" };

export interface Block {
  /** Unique in the program. */
  readonly label: string;
  readonly statements: readonly Statement[];
  readonly terminator: Terminator;
}

export interface Routine {
  readonly name: string;
  readonly convention: string;
  readonly isInternal: boolean;
  readonly parameters: readonly Variable[];
  readonly returns?: Type;
  /** Each can be left out. */
  readonly attributes: readonly string[];
  /** Nothing jumps to the first. */
  readonly blocks: readonly Block[];
}

export type Argument =
  | { readonly kind: "value"; readonly value: Value }
  /** A buffer that starts as zeros, and whose end is the result. */
  | { readonly kind: "output" }
  | { readonly kind: "input"; readonly bytes: Uint8Array };

export interface Program {
  /** The kernel, and then the functions. */
  readonly routines: readonly Routine[];
  /** One for each of the kernel's parameters. */
  readonly args: readonly Argument[];
  /** It runs as one work-group. */
  readonly groupSize: number;
}

export const LDS_NAME = "lds";
export const LDS_BYTES = 8448;

export const variable = (type: Type, name?: string): Variable => ({ kind: "variable", type, name });

/** With the same bits in every element. */
export function constant(type: Type, bits: bigint | number): Constant {
  return { kind: "constant", type, value: Array(type.length).fill(BigInt.asUintN(type.bits, BigInt(bits))) };
}

export const word = (value: number): Constant => constant(I32, value);

export const addressOf = ({ name }: Routine): Global => ({ kind: "global", type: pointer(FLAT), name });

export const operandOf = (terminator: Terminator): Operand | undefined =>
  "operand" in terminator ? terminator.operand : undefined;

export const statementsOf = ({ blocks }: Routine): Statement[] => blocks.flatMap((block) => block.statements);
