import type { Instruction, Role } from "../../instruction.js";
import { type Expr, OPS, scalar, vector } from "../expr.js";
import { LOW_HALF } from "../logic.js";
import { registerOf, scalarWrites } from "../operands.js";
import { LOADED_SCALAR, LOADED_VECTOR, type LoweringContext, type Write } from "../operation.js";
import { sequence } from "./addressing.js";

/** The registers that a memory instruction takes its data from and returns data to. */
export interface DataFile {
  /** The first of the unnamed registers that accesses load into. */
  readonly loaded: number;
  read(first: number, count: number): Expr[];
  write(first: number, words: readonly Expr[]): Write[];
}

export const VECTOR_DATA: DataFile = {
  loaded: LOADED_VECTOR,
  read: (first, count) => sequence(count, (index) => vector(first + index)),
  write: (first, words) => words.map((value, index) => ({ kind: "vector", register: first + index, value })),
};

export const SCALAR_DATA: DataFile = {
  loaded: LOADED_SCALAR,
  read: (first, count) => sequence(count, (index) => scalar(first + index)),
  write: scalarWrites,
};

export const dataFileOf = ({ format }: Instruction): DataFile => (format === "smem" ? SCALAR_DATA : VECTOR_DATA);

export const readData = (instruction: Instruction, role: Role, count: number): Expr[] =>
  dataFileOf(instruction).read(registerOf(instruction, role), count);

export const writeResult = (instruction: Instruction, words: readonly Expr[]): Write[] =>
  dataFileOf(instruction).write(registerOf(instruction, "dst"), words);

export type Half = "low" | "high";

/** What a d16 load does with the low 16 bits of `value`. */
export function writeHalf(register: number, half: Half, value: Expr, { target }: LoweringContext): Write {
  const placed = half === "high" ? OPS.shl(value, 16) : OPS.and(value, LOW_HALF);
  const bits = half === "high" ? ~LOW_HALF : LOW_HALF;
  return { kind: "vector", register, value: placed, bits: target.d16PreservesHalf ? bits : undefined };
}
