import type { Wave } from "../../state/wave.js";
import type { DirtyLines } from "./cache-path.js";
import type { Operation } from "./counters.js";

/** Bounds the list where groups end without a wait. Beyond it the oldest is done early. */
const MOST_PENDING = 64;

interface WriteBack {
  operation: Pick<Operation, "wave" | "landsAt">;
  readonly lines: DirtyLines;
}

/** The write-backs that have begun, and whose lines are still dirty. */
export class WriteBacks {
  private pending: WriteBack[] = [];

  begin(operation: Operation, lines: DirtyLines, now: number): void {
    this.pending.push({ operation, lines });
    if (this.pending.length > MOST_PENDING) this.pending.shift()?.lines.clean(now);
  }

  finishLanded(cycle: number, now: number): void {
    if (this.pending.length === 0) return;
    for (const { operation, lines } of this.pending) if (operation.landsAt <= cycle) lines.clean(now);
    this.pending = this.pending.filter(({ lines }) => lines.cleanedAt === Infinity);
  }

  /** Before the last wave of a group ends. No wave can learn of that, so it does not hurry them as a wait would. */
  outlive(wave: Wave): void {
    for (const writeBack of this.pending) {
      const { operation } = writeBack;
      if (operation.wave === wave) writeBack.operation = { wave, landsAt: operation.landsAt };
    }
  }
}
