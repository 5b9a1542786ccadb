import type { Instruction } from "../../../isa/instruction.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { Site } from "../../code/site.js";
import type { View } from "../view.js";
import { codeFrom, decidesBranch } from "./nearby-code.js";

// A load may only make a guess for the atomic that follows it: the first one for a compare-and-swap, or whether an atomic
// is needed at all. That is found in the code, since a wave may skip the atomic.

/** At -O0, spills lie between the two. */
const LONGEST_SEARCH = 64;

/** The next access to the memory that a load reads, if it has the same offset, and the instructions before it. */
function nextAccess(view: View, { next, instruction: load }: Site) {
  const between: Instruction[] = [];
  for (const { instruction } of codeFrom(view, next, LONGEST_SEARCH)) {
    if (instruction.format !== load.format) between.push(instruction);
    else return offsetOf(instruction) === offsetOf(load) ? { access: instruction, between } : undefined;
  }
  return undefined;
}

const offsetOf = ({ modifiers }: Instruction): number => modifiers.offset ?? 0;

export function seedsCompareAndSwap(view: View, load: Site): boolean {
  const next = nextAccess(view, load);
  return next !== undefined && traitsOf(next.access).comparesAndSwaps;
}

export function guessesForAtomic(view: View, load: Site): boolean {
  const next = nextAccess(view, load);
  if (!next || !traitsOf(next.access).isAtomic) return false;
  return traitsOf(next.access).comparesAndSwaps || decidesBranch(load.instruction, next.between, view);
}
