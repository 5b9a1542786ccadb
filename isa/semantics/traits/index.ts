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

export const TRAIT_NAMES = Object.keys(PATTERNS);

export type Traits = { readonly [Name in keyof typeof PATTERNS]: boolean };

/** Matches a pattern when it is first asked for, since compiling them all takes longer than a small run. */
class LazyTraits {
  readonly known: (boolean | undefined)[] = [];

  constructor(readonly mnemonic: string) {}
}

for (const [index, [name, pattern]] of Object.entries(PATTERNS).entries()) {
  Object.defineProperty(LazyTraits.prototype, name, {
    get(this: LazyTraits): boolean {
      this.known[index] ??= pattern.test(this.mnemonic);
      return this.known[index];
    },
  });
}

const traitsByMnemonic = new Map<string, Traits>();

/** Of a dual instruction, this describes the X half. Opcodes that wavesan cannot run have traits too. */
export function traitsOf({ mnemonic }: Pick<Instruction, "mnemonic">): Traits {
  let traits = traitsByMnemonic.get(mnemonic);
  if (!traits) {
    traits = new LazyTraits(mnemonic) as LazyTraits & Traits;
    traitsByMnemonic.set(mnemonic, traits);
  }
  return traits;
}

export const isSameOpcode = (a: Instruction, b: Instruction): boolean => a.mnemonic === b.mnemonic;
