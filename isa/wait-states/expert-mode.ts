// In the expert scheduling mode of gfx12, software orders the VALU against memory instructions.

import { sharedRange } from "../register-use.js";
import { type AluCounter, aluCounterMaximum, aluCountOf, aluWait } from "./cures.js";
import { aged, type HazardRule, NONE, nameOf, type Window } from "./rule.js";
import { movesVectorData, type Traits } from "./traits.js";

const inExpertMode: HazardRule["atStake"] = (registers, { expertMode }) => (expertMode ? registers : NONE);

/** The age counts the younger instructions on the counter, so a wait for at most that many closes the window. */
function advanceOn(counter: AluCounter, window: Window, traits: Traits, isCounted: boolean): Window | undefined {
  if (aluCountOf(traits, counter) <= window.age) return undefined;
  if (!isCounted) return window;
  return window.age + 1 === aluCounterMaximum(counter) ? undefined : aged(window, window.age + 1);
}

const VALU_RESULT_INTO_MEMORY: HazardRule = {
  opens: ({ unit, vectorWrites }) => (unit === "valu" ? vectorWrites : NONE),
  atStake: inExpertMode,
  check({ registers }, next, { target }) {
    const shared = movesVectorData(next) && sharedRange(next.vectorReads, registers);
    if (!shared) return undefined;
    const message = `in expert mode, a memory instruction reads ${nameOf(shared)} before the VALU is sure to have written it`;
    return { message, cure: aluWait("va_vdst", 0, target) };
  },
  advance: (window, { traits }) => advanceOn("va_vdst", window, traits, traits.unit === "valu"),
};

const isMemory = ({ unit }: Traits): boolean => unit === "vmem" || unit === "lds";

const MEMORY_SOURCE_OVERWRITTEN: HazardRule = {
  opens: (traits) => (isMemory(traits) ? traits.vectorReads : NONE),
  atStake: inExpertMode,
  check({ registers }, next, { target }) {
    const shared = next.unit === "valu" && sharedRange(next.vectorWrites, registers);
    if (!shared) return undefined;
    const message = `in expert mode, the VALU overwrites ${nameOf(shared)} before a memory instruction is sure to have read it`;
    return { message, cure: aluWait("vm_vsrc", 0, target) };
  },
  // An operation that has completed has read its sources, and any wait on a memory counter may be for this one.
  advance: (window, { traits }) =>
    traits.is.waitsForMemory ? undefined : advanceOn("vm_vsrc", window, traits, isMemory(traits)),
};

export const EXPERT_MODE_RULES = [VALU_RESULT_INTO_MEMORY, MEMORY_SOURCE_OVERWRITTEN];
