import { sharedRange } from "../register-use.js";
import { idOf } from "./families.js";
import { combineHistories, type History, NO_HISTORY, withEveryPairRead } from "./history.js";
import { NONE, type Window } from "./rule.js";

function keyOf({ rule, address, registers, age, trail }: Window): string {
  return `${idOf(rule)}@${address}:${registers[0].register}+${age}${trail.map((step) => `>${step.address}`).join("")}`;
}

function isSame(a: Window, b: Window): boolean {
  if (a.rule !== b.rule || a.address !== b.address || a.age !== b.age) return false;
  return a.trail.length === b.trail.length && a.trail.every((step, index) => step.address === b.trail[index].address);
}

/** All that a wave's past can still matter for. Immutable. */
export class HazardState {
  #key?: string;

  constructor(
    readonly windows: readonly Window[],
    readonly history: History,
  ) {}

  /** Equal for states that behave alike, as long as an address always holds the same instruction. */
  get key(): string {
    this.#key ??= [...Object.values(this.history), ...new Set(this.windows.map(keyOf).sort())].join(" ");
    return this.#key;
  }

  /** Only what lasts for as long as the wave does. */
  withoutWindows(): HazardState {
    return new HazardState(NONE, this.history);
  }

  /** What may hold where two paths meet. Gives this very state if `other` adds nothing. */
  union(other: HazardState): HazardState {
    const added = other.windows.filter((window) => !this.windows.some((known) => isSame(known, window)));
    const history = combineHistories(this.history, other.history, (a, b) => a | b);
    if (added.length === 0 && history === this.history) return this;
    return new HazardState([...this.windows, ...added], history);
  }

  /** What is sure to hold where two paths meet. Gives this very state if `other` takes nothing away. */
  intersection(other: HazardState): HazardState {
    const isMatched = ({ rule, registers, age }: Window): boolean =>
      other.windows.some((twin) => twin.rule === rule && twin.age <= age && sharedRange(twin.registers, registers));
    const kept = this.windows.filter(isMatched);
    const history = combineHistories(this.history, other.history, (a, b) => a & b);
    return kept.length === this.windows.length && history === this.history ? this : new HazardState(kept, history);
  }
}

/** The state of a wave at its launch. */
export const INITIAL_STATE = new HazardState(NONE, NO_HISTORY);

/** The worst that a caller can leave to a function. */
export const STATE_AFTER_UNKNOWN_CODE = new HazardState(NONE, withEveryPairRead(NO_HISTORY));
