import type { Instruction } from "../../../isa/instruction.js";
import { registerUse, type WaveMode } from "../../../isa/register-use.js";
import { type RegisterRange, registersIn } from "../../../isa/registers.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { View } from "../view.js";

// An atomic load of LDS, and on some targets one of work-group scope, has no mark. Only the code around it gives it away.

export interface Placed {
  readonly address: number;
  readonly instruction: Instruction;
}

function endsSearch(instruction: Instruction): boolean {
  const { usesBarrier, endsWave, jumpsToRegister, calls } = traitsOf(instruction);
  return usesBarrier || endsWave || jumpsToRegister || calls;
}

/** Up to `most` instructions in the order of their addresses, as far as a barrier or the end of the function. */
export function* codeFrom({ locator }: View, start: number, most: number): Generator<Placed> {
  for (let address = start, count = 0; count < most; count++) {
    const instruction = locator.instructionAt(address);
    if (!instruction || endsSearch(instruction)) return;
    yield { address, instruction };
    address += instruction.size;
  }
}

const namesOf = (ranges: readonly RegisterRange[]): string[] =>
  ranges.flatMap((range) => registersIn(range).map((register) => range.file + register));

/** Whether what a load brings decides one of the branches among the instructions that then run. */
export function decidesBranch(load: Instruction, following: readonly Instruction[], mode: WaveMode): boolean {
  const derived = new Set(namesOf(registerUse(load, mode).writes));
  for (const instruction of following) {
    const { reads, writes } = registerUse(instruction, mode);
    const isDerived = namesOf(reads).some((name) => derived.has(name));
    if (isDerived && traitsOf(instruction).branchesOnCondition) return true;
    for (const name of namesOf(writes)) {
      if (isDerived) derived.add(name);
      else derived.delete(name);
    }
  }
  return false;
}
