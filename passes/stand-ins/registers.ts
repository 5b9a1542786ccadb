// Makes a stand-in name the registers that MIR names, whatever an encoding can hold.

import type { Instruction, Operand, Role } from "../../isa/instruction.js";
import { overlaps } from "../../isa/register-use.js";
import { AGPR0, type RegisterRange } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { canPlace, layoutsFor } from "../mir/encode.js";
import type { MirOpcode, OperandLayout } from "../mir/opcode-table.js";
import { immediate, registerOperands, use } from "../mir/operands.js";
import { type NamedRegister, sgpr, vgpr } from "../mir/registers.js";

/** Substitutes start at multiples of this, so that each is aligned. */
const ALIGNMENT = 4;

export const operandFor = ({ file, register, count, half }: NamedRegister): Operand =>
  file === "vector" ? { kind: file, register, count, half } : { kind: file, register, count };

type Edit = (range: RegisterRange, role: Role) => NamedRegister | undefined;

/** An operand for which `edit` gives nothing is dropped. */
function mapRegisters(real: Instruction, edit: Edit): Instruction {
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

/** An encoding makes the second result of a dual instruction odd if the first is even, and the reverse. */
export function withSecondResult(real: Instruction, { operands: [, result] }: MirInstruction): Instruction {
  const { second } = real;
  if (!second || result?.kind !== "register") return real;
  return { ...real, second: { ...second, operands: { ...second.operands, dst: operandFor(result) } } };
}

function freeRegister(layout: OperandLayout, taken: readonly MirOperand[]): RegisterRange | undefined {
  const first = layout.vector ? vgpr(0) : layout.accumulator ? vgpr(AGPR0) : layout.scalar && sgpr(0);
  if (!first) return undefined;
  const isTaken = (register: number): boolean =>
    taken.some((each) => each.kind === "register" && each.file === first.file && each.register === register);
  let { register } = first;
  while (isTaken(register)) register += ALIGNMENT;
  return { ...first, register };
}

export interface Substituted {
  readonly operands: readonly MirOperand[];
  /** Puts the original registers in the place of their substitutes. */
  restore(real: Instruction): Instruction;
}

/** Replaces the operands that have no place in an encoding with registers that do. */
export function withSubstitutes(originals: readonly MirOperand[], row: MirOpcode, target: Target): Substituted {
  const operands = [...originals];
  const substitutes: [RegisterRange, MirOperand | undefined][] = [];
  for (const [index, layout] of layoutsFor(row, originals.length).entries()) {
    const original: MirOperand | undefined = originals[index];
    if (original && canPlace(original, layout, target)) continue;
    const substitute = freeRegister(layout, operands);
    operands[index] = substitute ? use(substitute) : immediate(0);
    if (substitute) substitutes.push([substitute, original]);
  }
  const originalOf: Edit = (range) => {
    const pair = substitutes.find(([{ file, register }]) => file === range.file && register === range.register);
    if (!pair) return range;
    return pair[1]?.kind === "register" ? pair[1] : undefined;
  };
  return { operands, restore: (real) => mapRegisters(real, originalOf) };
}
