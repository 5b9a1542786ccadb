import { sharedRange } from "../register-use.js";
import { combineHistories, HISTORY_AT_LAUNCH, type History, Risk, withEveryPairRead, withRisk } from "./history.js";
import { NONE, type Window, type WindowRow } from "./row.js";

const rowIds = new Map<WindowRow, number>();

function idOf(row: WindowRow): number | undefined {
  if (!rowIds.has(row)) rowIds.set(row, rowIds.size);
  return rowIds.get(row);
}

function keyOf({ row, address, registers, age, tally, trail }: Window): string {
  const steps = trail.map((step) => `>${step.address}`).join("");
  return `${idOf(row)}@${address}:${registers[0].register}+${age}+${tally}${steps}`;
}

function isSame(a: Window, b: Window): boolean {
  if (a.row !== b.row || a.address !== b.address || a.age !== b.age || a.tally !== b.tally) return false;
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
    const isMatched = ({ row, registers, age }: Window): boolean =>
      other.windows.some((twin) => twin.row === row && twin.age <= age && sharedRange(twin.registers, registers));
    const kept = this.windows.filter(isMatched);
    const history = combineHistories(this.history, other.history, (a, b) => a & b);
    return kept.length === this.windows.length && history === this.history ? this : new HazardState(kept, history);
  }
}

export const STATE_AT_LAUNCH = new HazardState(NONE, HISTORY_AT_LAUNCH);

/** What a function may count on, whoever calls it. A shader that makes calls has raised its priority. */
export const STATE_AT_CALL = new HazardState(NONE, withRisk(HISTORY_AT_LAUNCH, Risk.lowPriority, false));

/** The worst that a caller can leave to a function. */
export const STATE_AFTER_UNKNOWN_CODE = new HazardState(NONE, withEveryPairRead(STATE_AT_CALL.history));
