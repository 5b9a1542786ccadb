// Makes a stand-in name the registers that MIR names, whatever an encoding can hold.

import type { Instruction } from "../../isa/instruction.js";
import { AGPR0, type RegisterRange } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { type Edit, mapRegisters, operandFor } from "../mir/decoded-registers.js";
import { canPlace, layoutsFor } from "../mir/encode.js";
import type { MirOpcode, OperandLayout } from "../mir/opcode-table.js";
import { immediate, use } from "../mir/operands.js";
import { sgpr, vgpr } from "../mir/registers.js";

/** Substitutes start at multiples of this, so that each is aligned. */
const ALIGNMENT = 4;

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
