import type { Wave } from "../../state/wave.js";
import type { Role } from "./roles.js";

/** A fault that depends on what a load turns out to be. */
export interface Doubt {
  readonly load: Role;
  /** The wave that made the load. */
  readonly wave: Wave;
  /** Whether it is a fault if the load looks at a flag, or if it does not. */
  readonly ifFlag: boolean;
  /** Whether it is none if the load makes a guess for an atomic, which is known only when its wave has ended. */
  readonly unlessGuess: boolean;
  report(): void;
}

export class Doubts {
  /** By the load, and then by the address of the other access. One stands for its repetitions. */
  private readonly open = new Map<Role, Map<number, Doubt>>();

  has(load: Role): boolean {
    return this.open.has(load);
  }

  add(other: number, doubt: Doubt): void {
    const doubts = this.open.get(doubt.load) ?? new Map<number, Doubt>();
    const key = doubt.ifFlag ? -1 - other : other;
    if (!doubts.has(key)) this.open.set(doubt.load, doubts.set(key, doubt));
  }

  /** Reports or drops those that can be decided. `hasEnded` tells whether a wave will do no more. */
  settle(hasEnded: (wave: Wave) => boolean): void {
    for (const [load, doubts] of this.open) {
      for (const [key, { wave, ifFlag, unlessGuess, report }] of doubts) {
        const isExcused = unlessGuess && (load.isGuess || load.isFlag === true);
        if (!isExcused && (load.isFlag === undefined || (unlessGuess && !hasEnded(wave)))) continue;
        doubts.delete(key);
        if (!isExcused && load.isFlag === ifFlag) report();
      }
      if (doubts.size === 0) this.open.delete(load);
    }
  }
}
