import type { Wave } from "../../state/wave.js";
import type { Wait } from "./poll-watch.js";

/** The waves that get no turns until the memory that they poll changes, so that they use up no tries. */
export class Parking {
  private readonly waits = new Map<Wave, Wait>();

  get isEmpty(): boolean {
    return this.spinning().length === 0;
  }

  get waitsBeyondGroups(): boolean {
    return this.spinning().some(([, { isBeyondGroup }]) => isBeyondGroup);
  }

  park(wave: Wave, wait: Wait): void {
    wave.status = "spinning";
    this.waits.set(wave, wait);
  }

  /** Tells whether it woke the wave. */
  wakeIfChanged(wave: Wave): boolean {
    for (const [index, word] of this.waits.get(wave)?.words ?? []) {
      if (Atomics.load(wave.words, index) === word) continue;
      wave.status = "ready";
      this.waits.delete(wave);
      return true;
    }
    return false;
  }

  wakeAll(): void {
    for (const [wave] of this.spinning()) wave.status = "ready";
    this.waits.clear();
  }

  /** The debugger wakes waves by itself. */
  private spinning(): [Wave, Wait][] {
    return [...this.waits].filter(([{ status }]) => status === "spinning");
  }
}
