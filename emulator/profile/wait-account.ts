import type { Charge } from "./profile.js";
import { addTo, byCycles } from "./sums.js";

/** An operation that a wait must see complete. */
export interface Awaited {
  readonly address: number;
  readonly counter: number;
  /** The counter's level once it has completed. */
  readonly level: number;
  /** Cycles from the start of the wait to its completion, or 0 if it was complete by then. */
  readonly late: number;
}

/** How long a wait would have stalled had it asked for less, in sums over its runs. */
export interface Lateness {
  /** The runs in which it stalled. */
  readonly stalls: number;
  /** For one operation alone, by its address. */
  readonly ofOperation: ReadonlyMap<number, number>;
  /** For one counter alone to fall to a level, by counter and then level. */
  readonly ofLevel: ReadonlyMap<number, ReadonlyMap<number, number>>;
}

/** What one wait has waited for. */
export class WaitAccount implements Lateness {
  stalls = 0;
  readonly ofOperation = new Map<number, number>();
  readonly ofLevel = new Map<number, Map<number, number>>();
  private readonly shares = new Map<number, number>();

  /** Each cycle of the stall is split evenly between the operations that are still in flight in it. */
  add(awaited: Awaited[]): void {
    awaited.sort((a, b) => a.late - b.late);
    let [share, before] = [0, 0];
    for (const [index, { address, late }] of awaited.entries()) {
      share += (late - before) / (awaited.length - index);
      before = late;
      addTo(this.shares, address, share);
    }
    if (before > 0) this.addLateness(awaited);
  }

  /** In whole cycles that add up to the stall, costliest first. */
  charges(): Charge[] {
    let total = 0;
    const charges = [...this.shares].map(([address, share]) => {
      const before = Math.round(total);
      total += share;
      return { address, cycles: Math.round(total) - before };
    });
    return charges.sort(byCycles);
  }

  private addLateness(awaited: readonly Awaited[]): void {
    this.stalls++;
    // A loop can have several runs of one instruction in flight, and the last of them counts.
    const latest = new Map(awaited.map(({ address, late }) => [address, late]));
    for (const [address, late] of latest) addTo(this.ofOperation, address, late);
    for (const { counter, level, late } of awaited) {
      const levels = this.ofLevel.get(counter) ?? new Map<number, number>();
      this.ofLevel.set(counter, levels);
      addTo(levels, level, late);
    }
  }
}
