// What each opcode does. Outside the encodings and the meanings, code asks these and never looks at a mnemonic.

import type { Instruction } from "../../instruction.js";
import { CONTROL } from "./control.js";
import { HAZARDS } from "./hazards.js";
import { MEMORY } from "./memory.js";
import { REGISTERS } from "./registers.js";
import { TIMING } from "./timing.js";
import { VALUES } from "./values.js";
import { WAITS } from "./waits.js";

const PATTERNS = { ...CONTROL, ...HAZARDS, ...MEMORY, ...REGISTERS, ...TIMING, ...VALUES, ...WAITS };

export type Traits = { readonly [Name in keyof typeof PATTERNS]: boolean };

const traitsByMnemonic = new Map<string, Traits>();

/** Of a dual instruction, this describes the X half. Opcodes that wavesan cannot run have traits too. */
export function traitsOf({ mnemonic }: Pick<Instruction, "mnemonic">): Traits {
  let traits = traitsByMnemonic.get(mnemonic);
  if (!traits) {
    const tests = Object.entries(PATTERNS).map(([name, pattern]) => [name, pattern.test(mnemonic)]);
    traits = Object.fromEntries(tests) as Traits;
    traitsByMnemonic.set(mnemonic, traits);
  }
  return traits;
}

export const isSameOpcode = (a: Instruction, b: Instruction): boolean => a.mnemonic === b.mnemonic;
