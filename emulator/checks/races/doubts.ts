import type { Wave } from "../../state/wave.js";
import type { Role } from "./roles.js";

/** A fault that depends on what a load turns out to be. */
export interface Doubt {
  readonly load: Role;
  /** The wave that made the load. */
  readonly wave: Wave;
  /** Absent while it is not known. Whether a load makes a guess is sure only when its wave has ended. */
  isFault(hasWaveEnded: boolean): boolean | undefined;
  report(): void;
}

export class Doubts {
  /** By the load, and then by the question and the address of the other access. One stands for its repetitions. */
  private readonly open = new Map<Role, Map<string, Doubt>>();

  has(load: Role): boolean {
    return this.open.has(load);
  }

  add(question: string, other: Role, doubt: Doubt): void {
    const doubts = this.open.get(doubt.load) ?? new Map<string, Doubt>();
    const key = `${question} ${other.site.address}`;
    if (!doubts.has(key)) this.open.set(doubt.load, doubts.set(key, doubt));
  }

  /** Reports or drops those that can be decided. `hasEnded` tells whether a wave will do no more. */
  settle(hasEnded: (wave: Wave) => boolean): void {
    for (const [load, doubts] of this.open) {
      for (const [key, doubt] of doubts) {
        const isFault = doubt.isFault(hasEnded(doubt.wave));
        if (isFault !== undefined) doubts.delete(key);
        if (isFault) doubt.report();
      }
      if (doubts.size === 0) this.open.delete(load);
    }
  }
}
