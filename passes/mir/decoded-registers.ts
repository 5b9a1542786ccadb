// Edits the register operands of a decoded instruction.

import type { Instruction, Operand, Role } from "../../isa/instruction.js";
import { overlaps } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MirInstruction } from "../ir/mir.js";
import { registerOperands } from "./operands.js";
import type { NamedRegister } from "./registers.js";

export const operandFor = ({ file, register, count, half }: NamedRegister): Operand =>
  file === "vector" ? { kind: file, register, count, half } : { kind: file, register, count };

export type Edit = (range: RegisterRange, role: Role) => NamedRegister | undefined;

/** An operand for which `edit` gives nothing is dropped. */
export function mapRegisters(real: Instruction, edit: Edit): Instruction {
  const entries = (Object.entries(real.operands) as [Role, Operand][]).flatMap(([role, operand]) => {
    if (operand.kind !== "scalar" && operand.kind !== "vector") return [[role, operand]];
    const range = edit({ ...operand, file: operand.kind }, role);
    return range ? [[role, operandFor(range)]] : [];
  });
  return { ...real, operands: Object.fromEntries(entries), second: real.second && mapRegisters(real.second, edit) };
}

/** Each register operand grows to the tuple of which it is a part. */
export function withWholeTuples(real: Instruction, mir: MirInstruction): Instruction {
  const named = registerOperands(mir).filter(({ isImplicit }) => !isImplicit);
  return mapRegisters(real, (range, role) => {
    const isResult = role === "dst" || role === "carryOut";
    const tuples = named.filter((each) => each.isDefinition === isResult && overlaps(each, range));
    const isExact = tuples.some(({ register, count }) => register === range.register && count === range.count);
    return isExact ? range : (tuples[0] ?? range);
  });
}
