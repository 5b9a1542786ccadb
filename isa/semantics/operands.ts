import { badInput } from "../errors.js";
import type { Instruction, Operand, Role } from "../instruction.js";
import { NULL_REGISTER } from "../registers.js";
import { constant, type Expr, type Pair } from "./expr.js";
import type { LoweringContext, ScalarWrite } from "./operation.js";
import { sourceWord } from "./sources.js";

export function operandOf(instruction: Instruction, role: Role): Operand {
  const operand = instruction.operands[role];
  if (!operand) throw badInput(`${instruction.mnemonic} has no ${role} operand`);
  return operand;
}

/** The first register of an operand that cannot be a constant. */
export function registerOf(instruction: Instruction, role: Role): number {
  const operand = operandOf(instruction, role);
  if ("register" in operand) return operand.register;
  throw badInput(`the ${role} operand of ${instruction.mnemonic} must be a register`);
}

export const wordsOf = (value: Expr | Pair): Expr[] => ("low" in value ? [value.low, value.high] : [value]);

/** Writes neighbouring scalar registers, or nothing if they start at the null register. */
export function scalarWrites(first: number, words: readonly Expr[], when?: Expr): ScalarWrite[] {
  if (first === NULL_REGISTER) return [];
  return words.map((value, index) => ({ kind: "scalar", register: first + index, value, when }));
}

/** An operand's first dword, or zero if it is absent or `off`. */
export function optionalWord(instruction: Instruction, role: Role, context: LoweringContext): Expr {
  const operand = instruction.operands[role];
  return operand ? sourceWord(operand, context) : constant(0);
}
