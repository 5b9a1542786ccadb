import type { Instruction } from "../instruction.js";
import { registerName } from "../registers.js";
import type { Target } from "../targets.js";
import { LONGEST_NOP, type Traits } from "./traits.js";

/** An instruction to put before one that comes too early. */
export interface Cure {
  readonly instruction: Instruction;
  readonly text: string;
}

const programControl = (mnemonic: string, simm16: number): Instruction => ({
  mnemonic,
  format: "sopp",
  size: 4,
  operands: {},
  modifiers: { simm16 },
});

export function nops(waitStates: number): Cure[] {
  if (waitStates <= 0) return [];
  const immediate = Math.min(waitStates, LONGEST_NOP) - 1;
  const first = { instruction: programControl("s_nop", immediate), text: `s_nop ${immediate}` };
  return [first, ...nops(waitStates - LONGEST_NOP)];
}

/** The fields of `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`. */
const ALU_COUNTERS = {
  va_vdst: { shift: 12, maximum: 15 },
  va_sdst: { shift: 9, maximum: 7 },
  vm_vsrc: { shift: 2, maximum: 7 },
  va_vcc: { shift: 1, maximum: 1 },
  sa_sdst: { shift: 0, maximum: 1 },
};
const NO_ALU_WAIT = 0xff9f;

export type AluCounter = keyof typeof ALU_COUNTERS;

export const aluCounterMaximum = (counter: AluCounter): number => ALU_COUNTERS[counter].maximum;

/** The count that an instruction waits for, or Infinity if it does not wait on that counter. */
export function aluCountOf({ is, instruction }: Traits, counter: AluCounter): number {
  if (!is.waitsForAlu) return Infinity;
  const { shift, maximum } = ALU_COUNTERS[counter];
  const count = ((instruction.modifiers.simm16 ?? 0) >> shift) & maximum;
  return count === maximum ? Infinity : count;
}

export function aluWait(counter: AluCounter, count: number, target: Target): Cure[] {
  const { shift, maximum } = ALU_COUNTERS[counter];
  const mnemonic = target.hasSplitCounters ? "s_wait_alu" : "s_waitcnt_depctr";
  const instruction = programControl(mnemonic, (NO_ALU_WAIT & ~(maximum << shift)) | (count << shift));
  return [{ instruction, text: `${mnemonic} depctr_${counter}(${count})` }];
}

export const VECTOR_NOP: Cure = {
  instruction: { mnemonic: "v_nop", format: "vop1", size: 4, operands: {}, modifiers: {} },
  text: "v_nop",
};

/** A VALU instruction that changes nothing and that, unlike `v_nop`, is not dropped before it issues. */
export function copyToItself(register: number): Cure {
  const operand = { kind: "vector", register, count: 1 } as const;
  const operands = { dst: operand, src0: operand };
  const name = registerName("vector", register);
  return {
    instruction: { mnemonic: "v_mov_b32", format: "vop1", size: 4, operands, modifiers: {} },
    text: `v_mov_b32_e32 ${name}, ${name}`,
  };
}
