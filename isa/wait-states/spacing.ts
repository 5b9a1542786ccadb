import { sharedRange } from "../register-use.js";
import type { RegisterRange } from "../registers.js";
import { nops } from "./cures.js";
import { aged, type HazardRule, NONE, nameOf } from "./rule.js";
import type { Traits } from "./traits.js";

/** One side of a rule: instructions of some kind, and the registers through which they take part. */
export interface Party {
  /** Such as "a DPP instruction reads". */
  readonly does: string;
  readonly registers: (traits: Traits) => readonly RegisterRange[];
}

export function party(does: string, is: (traits: Traits) => boolean, registers: Party["registers"]): Party {
  return { does, registers: (traits) => (is(traits) ? registers(traits) : NONE) };
}

interface Conditions {
  readonly when?: (first: Traits, second: Traits) => boolean;
  /** Set if only the latest first party on a register counts. */
  readonly latestOnly?: boolean;
  /** What the two share, if it is not an ordinary register. */
  readonly subject?: string;
}

/** A rule of gfx9: so many wait states must lie between two instructions that share a register. */
export function spaced(
  first: Party,
  second: Party,
  waitStates: number | ((first: Traits) => number),
  { when, latestOnly, subject }: Conditions = {},
): HazardRule {
  const needed = typeof waitStates === "number" ? () => waitStates : waitStates;
  return {
    opens: first.registers,
    check({ producer, registers, age }, next) {
      const shared = sharedRange(second.registers(next), registers);
      if (!shared || age >= needed(producer) || (when && !when(producer, next))) return undefined;
      const distance = `${age} wait ${age === 1 ? "state" : "states"}`;
      return {
        message: `${second.does} ${subject ?? nameOf(shared)} ${distance} after ${first.does} it, and needs ${needed(producer)}`,
        cure: nops(needed(producer) - age),
      };
    },
    advance(window, { traits }) {
      const age = window.age + traits.waitStates;
      if (age >= needed(window.producer)) return undefined;
      return latestOnly && sharedRange(first.registers(traits), window.registers) ? undefined : aged(window, age);
    },
  };
}
